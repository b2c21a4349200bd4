# frozen_string_literal: true

require_relative "block"
require_relative "entry"
require_relative "script"

module Rubylab
  module Worker
    module Scripts
      # Stands in for `Benchmark.driver`. It only lists the jobs, in the form of benchmark-driver's YAML.
      module Driver
        # The `x` of `Benchmark.driver { |x| ... }`.
        class Jobs
          # The fields of a YAML file, and the `executables`.
          attr_reader :document #: Hash[String, untyped]

          #: (options) -> void
          def initialize(options)
            @document = { "type" => options[:runner]&.to_s, "prelude" => "", "benchmark" => [], "executables" => [] }
          end

          #: (String) -> void
          def prelude(script)
            document["prelude"] += "#{script}\n"
          end

          #: (Integer) -> void
          def loop_count(count)
            document["loop_count"] = count
          end

          #: (untyped, ?String?) -> void
          def report(name, script = nil)
            document["benchmark"] << { "name" => name.to_s, "script" => script || name }
          end

          #: (name: String, command: Array[String]) -> void
          def executable(name:, command:)
            document["executables"] << { "name" => name, "command" => command }
          end

          # Each is written as "3.4.1", "3.4.1 --yjit" or "name::3.4.1,--yjit".
          #: (*String) -> void
          def rbenv(*rubies)
            rubies.each do |text|
              name, words = text.split("::", 2)
              executable(name: name.to_s, command: (words || text).split(/[\s,]+/))
            end
          end
          alias rvm rbenv

          # These only say what is printed.
          #: (*untyped) -> void
          def compare!(*_given); end
          alias output compare!
          alias verbose compare!
        end

        #: (String) -> void
        def self.install(_path)
          Script.benchmark.singleton_class.prepend(self)
        end

        #: (?options) { (Jobs) -> void } -> nil
        def driver(options = {})
          jobs = Jobs.new(options)
          yield jobs
          entries = jobs.document["benchmark"].map { |job| Entry.new(job["name"], job["script"]) }
          Block.open(:driver, entries, document: jobs.document) { nil }
        end
      end
    end
  end
end
