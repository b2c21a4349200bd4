# frozen_string_literal: true

require_relative "result_file"

module Rubylab
  # What an interrupted result holds, and whether a study may go on with it.
  class Resumption
    attr_reader :header #: untyped

    #: (String) -> void
    def initialize(path)
      raise Error, "there is nothing to resume: #{path} does not exist" unless File.file?(path)

      @path = path
      @records = [] #: Array[untyped]
      @header = ResultFile.read(path) { |record| @records << record.except(:processes) }
    end

    # The recorded settings hold unless the user asks for others, which `check` then refuses.
    #: () -> Hash[Symbol, untyped]
    def settings = header[:settings]

    #: (untyped) -> void
    def check(current)
      current = JSON.parse(JSON.generate(current), symbolize_names: true)
      changed = %w[variants benchmarks].reject { |part| current[:study][part.to_sym] == header[:study][part.to_sym] }
      changed << "a Ruby or a gem's source" if changed.empty? && current[:builds] != header[:builds]
      changed += (current[:settings].to_a - settings.to_a).map(&:first) - [:timeout]
      refuse(changed.join(", ")) if changed.any?
    end

    # Gives the trial its recorded plan, and leaves out the variants that had failed. Returns the rounds done.
    #: (Trial, String) -> Array[Integer]?
    def restore(trial, recorded_name)
      own = @records.select { |record| record[:benchmark] == recorded_name }.group_by { |record| record[:type] }
      plan = own["plan"]&.first or return
      check_data(recorded_name, own["check"].to_a, trial.records.select { _1[:type] == "check" })
      check_failures(trial, own["problem"].to_a)
      trial.plan = trial.plan.merge(plan.slice(:rounds, :seconds_per_round))
      trial.spoilers.concat(own["left_out"].to_a.map { |record| record[:variant] })
      own.values_at("round", "left_out").compact.flatten.map { |round| round[:round] }
    end

    private

    # Data that already differed between variants is not repeatable, and proves nothing now.
    #: (String, Array[untyped], Array[untyped]) -> void
    def check_data(benchmark, before, now)
      old = before.map { |check| check.values_at(:seed, :input) }.uniq
      new = now.map { |check| check.values_at(:seed, :input) }
      refuse("the data of benchmark #{benchmark.inspect}") if old.uniq(&:first) == old && old.any? && (new - old).any?
    end

    #: (Trial, Array[untyped]) -> void
    def check_failures(trial, problems)
      failed = problems.select { |problem| problem[:invalid] }.map { |problem| problem[:variant] }
      failed.each { |variant| trial.drop(variant) }
      fresh = trial.records.find { |record| record[:invalid] && !failed.include?(record[:variant]) }
      raise Error, "cannot resume #{@path}: now #{fresh[:message]}" if fresh
    end

    #: (String) -> void
    def refuse(what)
      raise Error, "cannot resume #{@path}: the study has changed (#{what}). Undo the change, or start a new result"
    end
  end
end
