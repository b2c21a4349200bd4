# frozen_string_literal: true

require_relative "job"
require_relative "report"

module Rubylab
  module Worker
    module Ips
      # What a script knows as Benchmark::IPS, and the methods that the gem gives to Benchmark.
      module Interface
        # The release whose interface this is.
        VERSION = "2.15.1"
        OPTIONS = { format: :human } #: options # rubocop:disable Style/MutableConstant

        # The gem's ways of printing a rate and a duration.
        module Helpers
          #: (number) -> String
          def self.scale(value)
            thousands = [[(Math.log10(value) / 3).to_i, 0].max, 5].min.to_i
            format("%10.3f%s", value / (1000.0**thousands), ["", "k", "M", "B", "T", "Q"][thousands])
          end

          #: (number) -> String
          def self.humanize_duration(nanoseconds)
            thousands = (1..3).count { |power| nanoseconds >= 1000**power }
            format("%.2f %s", nanoseconds / (1000.0**thousands), %w[ns μs ms s][thousands])
          end
        end

        # `on_compare` gets the jobs whose reports the script gives to `Benchmark.compare`. Our methods are prepended,
        # so that they still win where the script's own bundle loads the real gem.
        #: (^(Array[Job]) -> void) { (Job) -> void } -> void
        def self.install(on_compare, &listener)
          Job.listener = listener
          @on_compare = on_compare
          $LOAD_PATH.unshift(File.expand_path("../stand_ins", __dir__))
          benchmark = Object.const_defined?(:Benchmark) ? Object.const_get(:Benchmark) : Module.new
          Object.const_set(:Benchmark, benchmark) unless Object.const_defined?(:Benchmark)
          benchmark.const_set(:IPS, self) unless benchmark.const_defined?(:IPS, false)
          benchmark.singleton_class.prepend(self)
        end

        #: (Array[untyped]) -> void
        def self.compared(entries)
          @on_compare.call(entries.grep(Report::Row).map(&:job).uniq)
        end

        #: () -> options
        def self.options
          OPTIONS
        end

        #: (Symbol) -> untyped
        def self.const_missing(name)
          return Job if name == :Job
          return Report if name == :Report

          raise NameError, "Benchmark::IPS::#{name} is a part of benchmark-ips that rubylab does not stand in for"
        end

        #: (*untyped) { (Job) -> void } -> Report
        def ips(*arguments)
          settings = arguments.first.is_a?(Hash) ? arguments.first : %i[time warmup quiet].zip(arguments).to_h
          job = Job.new
          job.config(settings)
          yield job
          job.run
          job.full_report
        end

        #: (*untyped, ?on: untyped, **untyped) -> Report
        def ips_quick(*names, on: Kernel, **settings)
          ips(settings) do |job|
            names.each { |name| job.report(name) { |calls| calls.times { on.__send__(name) } } } # steep:ignore
          end
        end

        #: (*untyped) -> nil
        def compare(*entries)
          Interface.compared(entries)
          nil
        end
      end
    end
  end
end
