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

        # Calls the hooks in the gem's order, up to the moment at which it would time the report at `last`. Without
        # one, to the end of the block.
        #: (Job, ?Integer?) -> void
        def replay(job, last = nil)
          return if out.empty?

          warm(job) unless job.warmup.zero?
          tell(:start_running)
          job.list.each_with_index do |entry, index|
            tell(:running, entry.label, job.time)
            return if index == last # rubocop:disable Lint/NonLocalExitFromIterator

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
