# frozen_string_literal: true

require_relative "../own_library"
require_relative "block"
require_relative "finder"

module Rubylab
  module Worker
    module Scripts
      # Runs a script as `ruby script.rb ARGS` would, with our adapters in place of its tools.
      class Script
        # @rbs @job: script_job
        # @rbs @pid: Integer

        # The file and the module of each tool's adapter.
        TOOLS = { ips: ["../ips/interface", "Ips::Interface"], stdlib: ["stdlib", "Scripts::Stdlib"],
                  memory: ["memory", "Scripts::Memory"], driver: ["driver", "Scripts::Driver"],
                  ruby_bench: ["ruby_bench", "Scripts::RubyBench"] }.freeze #: Hash[Symbol, Array[String]]

        # The module to which the tools add their methods. The standard library may define it again later.
        #: () -> Module
        def self.benchmark
          Object.const_set(:Benchmark, Module.new) unless Object.const_defined?(:Benchmark)
          Object.const_get(:Benchmark)
        end

        #: (script_job) -> void
        def initialize(job)
          @job = job
          @pid = Process.pid
        end

        # Yields the report at the job's place.
        #: () { (Entry) -> void } -> void
        def find(&on_found)
          place = @job[:place] || raise("this job names no report")
          source = place[:job]
          return on_found.call(job_of_driver(source, place[:single])) if source

          run(Finder.new(place, &on_found))
          raise "the script did not reach its block of reports number #{place[:block] + 1} under this variant"
        end

        # Runs the script to its end.
        #: (_Visitor) -> void
        def run(visitor)
          Block.visitor = visitor
          lead_to_own_gems
          $LOAD_PATH.unshift(File.expand_path("../stand_ins", __dir__))
          @job[:tools].each { |tool| install(tool) }
          install_inline_bundle
          $PROGRAM_NAME = @job[:path]
          ARGV.replace(@job[:arguments])
          open_data
          load @job[:path]
        ensure
          # A child that the script forked must not go on to answer the runner.
          exit!(0) if Process.pid != @pid
        end

        private

        # As under benchmark-driver, it runs in a process that knows nothing of the file which lists it.
        #: (driver_job, bool) -> Entry
        def job_of_driver(source, whole)
          require_relative "driver_job"
          lead_to_own_gems
          DriverJob.new(source, whole: whole)
        end

        #: () -> void
        def lead_to_own_gems
          OwnLibrary.redirect(@job[:path], @job[:gems], @job[:own_folders]) unless @job[:gems].empty?
        end

        # The adapters are prepended, so that they still win where the script's own bundle loads the real gem.
        #: (Symbol) -> void
        def install(tool)
          file, name = TOOLS.fetch(tool)
          require_relative file.to_s
          Worker.const_get(name.to_s).install(@job[:path])
        end

        #: () -> void
        def install_inline_bundle
          inline = @job[:inline]
          return unless inline

          require_relative "inline_bundle"
          InlineBundle.job = inline
        end

        # Ruby sets DATA only for the file that it was started with.
        #: () -> void
        def open_data
          offset = File.binread(@job[:path]).match(/^__END__\r?(\n|\z)/n)&.end(0)
          return unless offset

          data = File.new(@job[:path])
          data.seek(offset)
          Object.const_set(:DATA, data)
        end
      end
    end
  end
end
