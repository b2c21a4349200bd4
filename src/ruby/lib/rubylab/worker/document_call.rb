# frozen_string_literal: true

require_relative "canonical"
require_relative "counters"
require_relative "program"
require_relative "reflection"

module Rubylab
  module Worker
    # Gives a hunt's code another document, and calls it once.
    module DocumentCall
      MAX_NODES = 300_000
      # Slower code could fill the memory while nothing is collected.
      MAX_QUICK_NS = 5_000_000

      # The `setup` makes whatever the code needs of the new `text`. An error is an outcome, after which the worker
      # goes on. The value comes `as_text` that any Ruby would write alike, or else in a form that is far quicker to
      # make, and that proves two values equal but not different.
      #: (untyped, String, source, bool) -> document_outcome
      def self.outcome(program, text, setup, as_text)
        GC.enable
        program.scope.local_variable_set(:text, text)
        Program.evaluate(program.scope, setup)
        program.before_each
        started_at = Counters.now
        result = program.one_call.call
        is_quick = Counters.now - started_at < MAX_QUICK_NS
        checked = program.checked(result)
        value = as_text ? Canonical.new(checked, MAX_NODES).text : dump(checked)
        hold_collector if is_quick
        { value: value }
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError => e
        { error: Reflection.name_of(Reflection.class_of(e)).to_s, message: String.new(e.message.to_s) }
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
      private_class_method :dump, :hold_collector
    end
  end
end
