# frozen_string_literal: true

require_relative "canonical"
require_relative "counters"
require_relative "program"
require_relative "reflection"
require_relative "sketch"

module Rubylab
  module Worker
    # Gives a hunt's code another document, and calls it once.
    module DocumentCall
      MAX_NODES = 300_000
      FRESH_CALLS = 2
      # Slower code could fill the memory while nothing is collected.
      MAX_QUICK_NS = 5_000_000

      # The `setup` makes whatever the code needs of the new `text`. An error is an outcome, after which the worker
      # goes on. The value comes `as_text` that any Ruby would write alike, or else in a form that is far quicker to
      # make, and that proves two values equal but not different.
      #: (untyped, String, source, bool) -> document_outcome
      def self.outcome(program, text, setup, as_text)
        GC.enable
        give(program, text, setup)
        before = inputs(program, setup)
        started_at = Counters.now
        result = program.one_call.call
        is_quick = Counters.now - started_at < MAX_QUICK_NS
        checked = program.checked(result)
        value = as_text ? Canonical.new(checked, MAX_NODES).text : dump(checked)
        program.before_each
        changes_input = inputs(program, setup) != before
        hold_collector if is_quick
        { value: value, changes_input: changes_input }
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError => e
        { error: Reflection.name_of(Reflection.class_of(e)).to_s, message: String.new(e.message.to_s) }
      end

      # For code that changes its input, and so needs it anew each time: the least nanoseconds of some single calls.
      #: (untyped, String, source) -> Integer
      def self.time_afresh(program, text, setup)
        call = program.one_call
        Array.new(FRESH_CALLS) do
          give(program, text, setup)
          started_at = Counters.now
          call.call
          Counters.now - started_at
        end.min.to_i
      end

      #: (untyped, String, source) -> void
      def self.give(program, text, setup)
        program.scope.local_variable_set(:text, text.dup)
        Program.evaluate(program.scope, setup)
        program.before_each
      end

      # The state of what is made from the document. A counter is no input.
      #: (untyped, source) -> Array[untyped]
      def self.inputs(program, setup)
        names = program.scope.local_variables.select { |name| name == :text || setup[:text].include?(name.to_s) }
        values = names.map { |name| program.scope.local_variable_get(name) }
        values.grep_v(Numeric).map { |value| dump(value) || Sketch.new(value).digest }
      end

      #: (untyped) -> String?
      def self.dump(value)
        Marshal.dump(value)
      rescue StandardError, SystemStackError
        nil
      end

      # In a slice of under a millisecond, it is luck whether the collector runs or sweeps, and that doubles the time.
      # So the slices begin on a clean heap, and collect nothing. The rounds that confirm a lead leave Ruby alone.
      #: () -> void
      def self.hold_collector
        return unless RUBY_ENGINE == "ruby"

        GC.start(full_mark: false)
        GC.disable
      end
      private_class_method :give, :inputs, :dump, :hold_collector
    end
  end
end
