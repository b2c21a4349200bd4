# frozen_string_literal: true

require_relative "block"
require_relative "entry"

module Rubylab
  module Worker
    module Scripts
      # Stands before two methods of ruby-bench's harness. The harness itself is loaded as usual, for its helpers.
      module RubyBench
        # The suite's own runner puts the harness on the load path.
        #: (String) -> void
        def self.install(path)
          folder = harness_above(File.dirname(path))
          $LOAD_PATH.push(folder) if folder
          Object.prepend(self)
        end

        #: (String) -> String?
        def self.harness_above(folder)
          return File.join(folder, "harness") if File.file?(File.join(folder, "harness", "harness.rb"))

          harness_above(File.dirname(folder)) unless File.dirname(folder) == folder
        end

        # A benchmark with a folder of its own is always in benchmark.rb.
        #: (String) -> String
        def self.name_of(path)
          name = File.basename(path, ".rb")
          name == "benchmark" ? File.basename(File.dirname(path)) : name
        end

        private

        #: (*untyped) { () -> untyped } -> nil
        def run_benchmark(*_hints, &action)
          entry = Entry.new(RubyBench.name_of($PROGRAM_NAME), action)
          Block.open(:ruby_bench, [entry]) { |block| block.offer(entry) }
          nil
        end

        # The runner has installed the bundle. Processes start side by side, so they take turns at the command.
        #: (?extra_setup_cmd: String?) -> void
        def use_gemfile(extra_setup_cmd: nil)
          require "bundler/setup"
          return unless extra_setup_cmd

          File.open($PROGRAM_NAME) do |script|
            script.flock(File::LOCK_EX)
            system(extra_setup_cmd) or raise "`#{extra_setup_cmd}` failed"
          end
        end
      end
    end
  end
end
