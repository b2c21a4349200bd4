# frozen_string_literal: true

require_relative "../scripts/block"
require_relative "../scripts/script"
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

        #: (String) -> void
        def self.install(_path)
          benchmark = Scripts::Script.benchmark
          benchmark.const_set(:IPS, self) unless benchmark.const_defined?(:IPS, false)
          benchmark.singleton_class.prepend(self)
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
          Scripts::Block.visitor.join(entries.grep(Report::Row).map { |row| row.job.block }.compact.uniq)
          nil
        end
      end
    end
  end
end
