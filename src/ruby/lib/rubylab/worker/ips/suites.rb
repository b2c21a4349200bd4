# frozen_string_literal: true

module Rubylab
  module Worker
    module Ips
      # The objects that a script gave as `suite:`. They often choose what a report does, so their hooks must run.
      class Suites
        attr_reader :out #: Array[untyped]

        #: () -> void
        def initialize
          @out = []
        end

        #: (untyped) -> Suites
        def <<(hooks)
          hooks = hooks.out if hooks.is_a?(Suites)
          hooks.is_a?(Enumerable) ? out.concat(hooks.to_a) : out.concat([hooks].compact)
          self
        end

        # Calls the hooks in the gem's order, and yields each report at the moment at which the gem would time it.
        #: (Job) { (Scripts::Entry) -> void } -> void
        def replay(job)
          warm(job) unless job.warmup.zero?
          tell(:start_running)
          job.list.each do |entry|
            tell(:running, entry.label, job.time)
            yield entry
            tell(:add_report, job.full_report.entries.find { |row| row.label == entry.label }, caller(1, 1).to_a.first)
          end
          tell(:footer)
        end

        private

        # No warm-up has been timed, so a hook gets the least that the gem could report: one call in a microsecond.
        #: (Job) -> void
        def warm(job)
          tell(:start_warming)
          job.list.each do |entry|
            tell(:warming, entry.label, job.warmup)
            tell(:warmup_stats, 1.0, 1)
          end
        end

        #: (Symbol, *untyped) -> void
        def tell(hook, *arguments)
          out.each { |hooks| hooks.__send__(hook, *arguments) if hooks.respond_to?(hook) }
        end
      end
    end
  end
end
