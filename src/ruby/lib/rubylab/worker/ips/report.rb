# frozen_string_literal: true

require_relative "rough_timing"

module Rubylab
  module Worker
    module Ips
      # What `Benchmark.ips` returns. A script may compute with it, so its figures are real, though rough. They have no
      # part in the result.
      class Report
        # One report's figures. It is timed only if the script reads one.
        class Row
          # @rbs @entry: Scripts::Entry
          # @rbs @stats: RoughTiming?

          attr_reader :job #: Job

          #: (Job, Scripts::Entry) -> void
          def initialize(job, entry)
            @job = job
            @entry = entry
            @stats = nil
          end

          #: () -> untyped
          def label
            @entry.label
          end

          #: () -> RoughTiming
          def stats
            @stats ||= RoughTiming.new(@entry)
          end

          { ips: :central_tendency, ips_sd: :error, samples: :samples, error_percentage: :error_percentage,
            microseconds: :microseconds, iterations: :iterations, measurement_cycle: :cycle }.each do |name, figure|
            define_method(name) { stats.__send__(figure) } # steep:ignore
          end

          #: () -> Float
          def seconds
            stats.microseconds / 1e6
          end
          alias runtime seconds

          #: () -> String
          def header
            label.to_s.rjust(job.max_width)
          end

          #: () -> String
          def body
            format("%.1f (±%.1f%%) i/s", stats.central_tendency, stats.error_percentage)
          end

          #: () -> String
          def to_s
            "#{header} #{body}"
          end

          #: () -> void
          def display
            $stdout.puts(to_s)
          end

          #: () -> void
          def show_total_time!; end
        end

        attr_reader :entries #: Array[Row]

        # Of reports with one label, the gem keeps the last.
        #: (Job) -> void
        def initialize(job)
          @entries = job.list.reverse.uniq(&:label).reverse.map { |entry| Row.new(job, entry) }
        end

        #: () -> Array[json_object]
        def data
          entries.map do |entry|
            timing = entry.stats
            { name: entry.label, central_tendency: timing.central_tendency, ips: timing.central_tendency,
              error: timing.error, stddev: timing.error, microseconds: timing.microseconds,
              iterations: timing.iterations, cycles: timing.cycle }
          end
        end

        #: (?Symbol) -> void
        def run_comparison(_order = nil); end

        #: (untyped) -> void
        def generate_json(path)
          entries.first&.job&.json!(path)
        end
      end
    end
  end
end
