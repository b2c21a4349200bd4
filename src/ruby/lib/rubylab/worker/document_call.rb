# frozen_string_literal: true

require_relative "canonical"
require_relative "program"
require_relative "reflection"

module Rubylab
  module Worker
    # Gives a hunt's code another document, and calls it once.
    module DocumentCall
      MAX_NODES = 300_000

      # The `setup` makes whatever the code needs of the new `text`. An error is an outcome, after which the worker
      # goes on.
      #: (untyped, String, source?) -> document_outcome
      def self.outcome(program, text, setup)
        program.scope.local_variable_set(:text, text)
        Program.evaluate(program.scope, setup) if setup
        program.before_each
        { value: Canonical.new(program.checked(program.one_call.call), MAX_NODES).text }
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError => e
        { error: Reflection.name_of(Reflection.class_of(e)).to_s, message: String.new(e.message.to_s) }
      end
    end
  end
end
