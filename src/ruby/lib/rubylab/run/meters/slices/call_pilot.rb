# frozen_string_literal: true

require_relative "../../../notes/sides"
require_relative "../../../notes/work"
require_relative "../../../processes/variant_failure"
require_relative "../../../support/clock"
require_relative "../../changed_inputs"
require_relative "../../machine"
require_relative "../../treatment_check"
require_relative "../pilot"
require_relative "pilot_slices"
require_relative "timed_worker"
require_relative "turns"

module Rubylab
  module Run
    module Meters
      # Asks one worker, which has run its setup, all that a pilot of Ruby code finds out.
      class CallPilot
        # @rbs @launch: Toolchain::Launch
        # @rbs @worker: Processes::WorkerChannel
        # @rbs @stateful: bool
        # @rbs @may_keep: bool
        # @rbs @start_seconds: Float
        # @rbs @start_cpu_seconds: Float

        # After its slices it makes this share as many calls again, to see whether an input is still growing.
        LATER_CALLS_SHARE = 0.1
        MAX_BLOCK_SETUP_SHARE = 0.03
        # Reading a memoised value takes less than this, even through a framework. The first call that works it out
        # takes this many times as long, and more than a cold start alone would.
        MAX_MEMOISED_NS = 20_000
        MIN_FIRST_CALL_FACTOR = 10
        MIN_FIRST_CALL_NS = 10_000

        # Whether later calls are so much quicker than the first that this calls for a closer look.
        attr_reader :suspect #: bool

        # `stateful` code is meant to see what its earlier calls left behind. Code that `may_keep` things can grow its
        # inputs and memoise its value, since that is what is to be measured.
        #: (Toolchain::Launch, Processes::WorkerChannel, stateful: bool, may_keep: bool) -> void
        def initialize(launch, worker, stateful:, may_keep:)
          @launch = launch
          @worker = worker
          @stateful = stateful
          @may_keep = may_keep
          @suspect = false
          process = worker.process
          own_seconds = Support::Clock.now - process.started_at
          # In a round, the parent has to start too.
          @start_seconds = process.spared_seconds + own_seconds
          @start_cpu_seconds = process.spared_seconds + (Machine.cpu_seconds(process.pid) || own_seconds)
        end

        # With a `budget`, it goes on to run the code for a while. One seed's pilots are enough for that.
        #: (Float?) -> Pilot
        def call(budget)
          check = @worker.check
          proof = TreatmentCheck.new(@launch, @worker.state).proof
          TreatmentCheck.check_variables(@launch, @worker.variables_read)
          check_statuses(check[:statuses])
          warnings = coverage_notes(check[:coverage])
          figures = budget && run_code(budget, check[:first_ns], proof.jit, warnings)
          Pilot.new(@launch, proof:, **check.slice(:input, :input_size, :output), figures:, warnings:)
        end

        private

        # A refusal or a redirect is far quicker than a page, and says nothing of the page.
        #: (Array[Integer]) -> void
        def check_statuses(statuses)
          expected = @launch.variant.expected_statuses
          return if statuses.empty? || statuses.any? { |status| status < 300 || [304, *expected].include?(status) }

          raise Processes::VariantFailure.new(@launch.name, Notes::Sides.request_not_served(statuses:))
        end

        #: (Worker::coverage) -> Array[Notes::Note]
        def coverage_notes(coverage)
          notes = [] #: Array[Notes::Note]
          notes << Notes::Work.value_too_large unless coverage[:whole]
          if coverage[:opaque_classes].any?
            notes << Notes::Work.value_not_comparable(classes: coverage[:opaque_classes])
          end
          notes
        end

        #: (Float, Integer, String?, Array[Notes::Note]) -> CallFigures
        def run_code(budget, first_ns, jit, warnings)
          costs = @worker.fixed_costs
          @worker.order_start_of_slices
          slices = PilotSlices.new(TimedWorker.new(@worker), costs, budget, Support::Clock)
          report = @worker.end_slices
          check_later_calls(slices.log, first_ns) unless @stateful
          warnings.concat(block_setup_notes(slices.log, costs[:block_setup_ns]))
          slices.figures(other_threads_ns: report[:other_threads_ns], peak_memory: report[:peak_memory],
                         start_seconds: @start_seconds, start_cpu_seconds: @start_cpu_seconds, jit:,
                         slow_jit: !@launch.ruby.cruby? || jit == "mjit")
        end

        #: (SliceLog, Integer) -> void
        def check_later_calls(log, first_ns)
          calls = log.sum(:calls, 0..) + log.sum(:lead_in, 0..)
          changes = @worker.changes(calls, (calls * LATER_CALLS_SHARE).floor)
          inputs = changes[:inputs].reject { |_, how| @may_keep && how == :grows }
          raise ChangedInputs.new(@launch.name, inputs) if inputs.any?
          if changes[:dried_up]
            raise Processes::VariantFailure.new(@launch.name, Notes::Work.only_first_call_works(memoised: false))
          end

          later_ns = (0...log.size).map { |at| log.own_ns(at..at).fdiv(log.sum(:calls, at..at)) }.min.to_f
          is_slow_at_first = first_ns > MIN_FIRST_CALL_NS && first_ns > MIN_FIRST_CALL_FACTOR * later_ns
          @suspect = is_slow_at_first && later_ns < MAX_MEMOISED_NS && @launch.ruby.cruby? && !@may_keep
        end

        #: (SliceLog, Float) -> Array[Notes::Note]
        def block_setup_notes(log, setup_ns)
          share = setup_ns / (setup_ns + Turns.slice_ns([log.call_ns], setup_ns))
          share > MAX_BLOCK_SETUP_SHARE ? [Notes::Work.setup_in_block(seconds: setup_ns / 1e9, share:)] : []
        end
      end
    end
  end
end
