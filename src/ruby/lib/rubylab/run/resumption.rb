# frozen_string_literal: true

require "json"
require_relative "../errors"
require_relative "../processes/failure_report"
require_relative "../storage/result_file"
require_relative "checkpoint"
require_relative "records/reach"

module Rubylab
  module Run
    # Reads an interrupted result, and refuses a study that may not go on with it.
    class Resumption
      # @rbs @path: String
      # @rbs @scrubber: Storage::Scrubber
      # @rbs @records: Array[json_object]
      # @rbs @header: json_object

      # These do not change what a round is, so a resumed run may have others.
      FREE_SETTINGS = %i[timeout cores precision max_time].freeze #: Array[Symbol]

      #: (String, Storage::Scrubber) -> void
      def initialize(path, scrubber)
        @path = path
        @scrubber = scrubber
        @records = []
        @header = Storage::ResultFile.read(path) { |record, _| @records << record.except(:processes) }
        return if @header[:version] == Storage::ResultFile::VERSION

        raise Error, "cannot resume #{path}: an earlier rubylab began it, and measured in another way. Its finished " \
                     "rounds can still be compared; `rubylab run #{path}` measures its study anew"
      end

      # The recorded settings hold unless the user asks for others, which `check_header` then refuses.
      #: () -> options
      def settings = @header[:settings]

      #: (json_object) -> void
      def check_header(header)
        current = JSON.parse(JSON.generate(header), symbolize_names: true)
        changed = %i[variants benchmarks].reject { |part| current[:study][part] == @header[:study][part] }.map(&:to_s)
        changed << "a Ruby or a gem's source" if changed.empty? && current[:builds] != @header[:builds]
        changed_settings = current[:settings].reject do |name, value|
          FREE_SETTINGS.include?(name) || settings[name] == value
        end
        changed += changed_settings.keys.map(&:to_s)
        refuse(changed.join(", ")) if changed.any?
      end

      # Those that the run chose. If it had no such scale, `check_header` refuses the one that is given in their place.
      #: (Definition::Benchmarks::Base, Definition::Benchmarks::Scale) -> Array[Integer]
      def sizes_of(benchmark, scale)
        others = @scrubber.call(benchmark.params.except(scale.parameter)).transform_keys(&:to_sym)
        name = scale.parameter.to_sym
        own = @header[:study][:benchmarks].select do |each|
          each[:scale] == scale.to_h && each[:family] == @scrubber.call(benchmark.family) &&
            each[:params].except(name) == others
        end
        own.empty? ? [scale.from] : own.map { |each| each[:params].fetch(name) }
      end

      # The recorded rounds, sized by this run's own pilots. Nil if the result has not come to this benchmark.
      #: (Preparation) -> Checkpoint?
      def checkpoint(preparation)
        fresh = preparation.plan
        recorded = records(fresh.benchmark, "plan").last
        return unless recorded

        preparation.checks.each { |check| check_code(check) }
        check_data(preparation)
        check_meter(fresh, recorded)
        # A round whose worker was killed from outside is measured again.
        lost = records(fresh.benchmark, "left_out").reject { |record| record[:code] == "killed" }
        finished = records(fresh.benchmark, "round") + lost
        plan = fresh.with(rounds: recorded[:rounds], seconds_per_round: recorded[:seconds_per_round].to_f,
                          short_from: recorded[:short_from], look: recorded[:look],
                          planned_looks: recorded[:planned_looks])
        Checkpoint.new(plan:, variants: surviving_variants(preparation), lost_rounds: lost.size,
                       finished_rounds: finished.map { |record| record[:round] }, unwritten: [])
      end

      private

      # Names were scrubbed when they were written.
      #: (String, String) -> Array[json_object]
      def records(benchmark, type)
        name = @scrubber.call(benchmark)
        @records.select { |record| record[:benchmark] == name && record[:type] == type }
      end

      # The rounds so far and those to come must be of one code: the same files, and the same gems.
      #: (Records::Check) -> void
      def check_code(check)
        variant = @scrubber.call(check.variant)
        before = records(check.benchmark, "check").find do |old|
          old[:variant] == variant && old[:seed] == check.seed.to_s
        end
        return unless before

        file = changed_input(check.reach&.inputs.to_h, before[:inputs].to_h.transform_keys(&:to_s))
        refuse(Processes::FailureReport.shorten(file)) if file
        check.proof&.gems&.each do |name, loaded|
          version = before.dig(:gems, name.to_sym, :version)
          refuse("the version of #{name}") if version && version != loaded.version
        end
      end

      # A script's report may be timed in slices or in single calls, as its pilots find.
      #: (Records::Plan, json_object) -> void
      def check_meter(fresh, recorded)
        if fresh.rounds.zero? || recorded[:rounds].zero? || fresh.to_h.key?(:schedule) == recorded.key?(:schedule)
          return
        end

        refuse("whether a call of #{@scrubber.call(fresh.benchmark).inspect} can be repeated")
      end

      # Code that is new counts too, where a file of data may be a cache.
      #: (Hash[String, String], Hash[String, String]) -> String?
      def changed_input(inputs, recorded)
        inputs.keys.find do |path|
          before = recorded[Records::Reach.mark_of(path)]
          before ? before != inputs[path] : path.end_with?(".rb")
        end
      end

      # Data that already differed between variants is not repeatable, and proves nothing now.
      #: (Preparation) -> void
      def check_data(preparation)
        benchmark = preparation.plan.benchmark
        before = records(benchmark, "check").map { |check| [check[:seed], check[:input]] }.uniq
        one_input_per_seed = before.any? && before.uniq(&:first) == before
        changed = preparation.checks.any? { |check| !before.include?([check.seed.to_s, check.input]) }
        refuse("the data of benchmark #{@scrubber.call(benchmark).inspect}") if one_input_per_seed && changed
      end

      # A variant that had failed stays out. One that fails only now would leave the rounds unlike each other.
      #: (Preparation) -> Array[String]
      def surviving_variants(preparation)
        failures = records(preparation.plan.benchmark, "problem").select { |problem| problem[:invalid] }
        failed = failures.map { |problem| problem[:variant] }
        survivors = preparation.plan.variants.reject { |variant| failed.include?(@scrubber.call(variant)) }
        new_failure = preparation.problems.find do |problem|
          problem.invalid? && survivors.include?(problem.variant.to_s)
        end
        raise Error, "cannot resume #{@path}: now #{new_failure.message}" if new_failure

        survivors
      end

      #: (String) -> bot
      def refuse(what)
        raise Error, "cannot resume #{@path}: the study has changed (#{what}). Undo the change, or start a new result"
      end
    end
  end
end
