# frozen_string_literal: true

require_relative "../processes/variant_failure"
require_relative "../run/assignment"
require_relative "../run/cores"
require_relative "../run/excerpts"
require_relative "../run/meters/workers"
require_relative "../run/rough_turns"
require_relative "../secrets"
require_relative "../text"
require_relative "../toolchain/parents"

module Rubylab
  module Hunting
    # A process of each variant, which both get one document after another. What they say is only a lead.
    class Pair
      # @rbs @workers: Array[Processes::WorkerChannel]
      # @rbs @parents: Toolchain::Parents
      # @rbs @setups: Array[Worker::source]

      SLICE_NS = 100_000
      MAX_MESSAGE_LENGTH = 200

      # Each variant's worker runs its own of the `setups` for every document.
      #: (Array[Worker::source]) -> void
      def initialize(setups)
        @setups = setups
        @workers = []
        @parents = Toolchain::Parents.new
      end

      # Both are held to one core. A call may take `timeout` seconds, and the setup `patience` times as long.
      #: (Definition::Benchmarks::InWorker, Array[Toolchain::Launch], seed: Integer, timeout: Float, patience: Integer) -> void
      def start(benchmark, launches, seed:, timeout:, patience:)
        launches.each { |launch| Run::Assignment.new(benchmark, launch).start_parent(@parents) }
        starter = ->(assignment) { assignment.start_worker_from(@parents) } #: Run::Meters::starter
        job = { seed:, unroll: false, pilot: false } #: Run::Meters::job_choices
        Run::Meters::Workers.new(benchmark, timeout).start(@workers, launches, job, starter, patience:)
        core = Run::Cores.usable.sample if launches.all? { |launch| launch.ruby.cruby? }
        Run::Cores.pin(@workers.map { |worker| worker.process.pid }, [core]) if core
      end

      # False once a worker has crashed or hung.
      #: () -> bool
      def alive? = @workers.any?

      # The `outcome` is "timed", "refused" by both, or a difference: "value", "raised", "died" or "hang".
      #: (String, Integer) -> json_object
      def screen(text, turns)
        answers = @workers.each_with_index.map { |worker, at| answer_of(worker, text, @setups.fetch(at)) }
        failed = answers.select { |answer| answer[:outcome] }
        return failed.size == 1 ? failed.fetch(0) : failed.fetch(-1).merge(outcome: "refused") if failed.any?

        first, second = answers.map { |answer| answer[:value] }
        changes_input = answers.any? { |answer| answer[:changes_input] }
        (difference(text) unless first && first == second) || timed(turns, changes_input ? text : nil)
      ensure
        close if failed&.any? { |answer| answer[:is_fatal] }
      end

      #: () -> void
      def close
        Run::Meters::Workers.stop(@workers)
        @workers.clear
        @parents.close
      end

      private

      #: (Processes::WorkerChannel, String, Worker::source) -> json_object
      def answer_of(worker, text, setup)
        answer = worker.take_document(text, setup, as_text: false)
        error = answer[:error] or return { value: answer[:value], changes_input: answer[:changes_input] }

        message = Text.printable(Secrets.hide(Text.utf8(answer[:message].to_s)))[0, MAX_MESSAGE_LENGTH]
        { outcome: "raised", variant: worker.variant, error:, detail: "raised #{error}: #{message}" }
      rescue Processes::VariantFailure => e
        of_failure(e)
      end

      #: (Processes::VariantFailure) -> json_object
      def of_failure(failure)
        outcome = %i[raised hang].include?(failure.note.code) ? failure.note.code.to_s : "died"
        { outcome:, variant: failure.variant, error: failure.note.fields[:error], is_fatal: true,
          detail: Secrets.hide(failure.note.message) }
      end

      # A value that changes from call to call, such as the time, is no difference between the variants.
      #: (String) -> json_object?
      def difference(text)
        as_text = ->(at) { @workers.fetch(at).take_document(text, @setups.fetch(at), as_text: true)[:value].to_s } #: ^(Integer) -> String
        values = [0, 1].map(&as_text)
        return if values.uniq.one? || [0, 1].map(&as_text) != values

        excerpts, = Run::Excerpts.of(@workers.map(&:variant).zip(values).to_h)
        { outcome: "value", detail: excerpts.map { |variant, value| "#{variant} gives #{value}" }.join(", and ") }
      rescue Processes::VariantFailure => e
        close
        of_failure(e)
      end

      # With a `changed_text`, each call of both variants gets that document anew.
      #: (Integer, String?) -> json_object
      def timed(turns, changed_text)
        return { outcome: "timed" } if turns.zero?
        return { outcome: "timed", seconds: seconds_afresh(changed_text, turns) } if changed_text

        times = Run::RoughTurns.new(@workers, slice_ns: SLICE_NS).take(turns)
        { outcome: "timed", seconds: times.map { |rough| rough[:seconds] } }
      rescue Processes::VariantFailure => e
        close
        # The first call worked, so this is about calling it again on the same input, and says nothing of the document.
        of_failure(e).merge(outcome: "refused")
      end

      #: (String, Integer) -> Array[Array[Float]]
      def seconds_afresh(text, turns)
        Array.new(turns.fdiv(2).ceil) do
          @workers.each_with_index.map { |worker, at| worker.time_document(text, @setups.fetch(at)) / 1e9 }
        end.transpose
      end
    end
  end
end
