# frozen_string_literal: true

require_relative "entry"

module Rubylab
  module Worker
    module Scripts
      # One report of a script, behind the same methods as Program.
      class ReportProgram
        # @rbs @entry: Entry
        # @rbs @path: String
        # @rbs @stopwatch: _Instrument

        # Nil unless the job asks for them.
        attr_reader :fresh_inputs #: FreshInputs?

        #: (Entry, String, _Instrument) -> void
        def initialize(entry, path, stopwatch)
          @entry = entry
          @path = path
          @stopwatch = stopwatch
          @fresh_inputs = nil
        end

        #: () -> Hash[String, untyped]
        def inputs
          {}
        end

        #: () -> Hash[String, untyped]
        def watched
          require_relative "../named_values"
          NamedValues.in(scope, File.binread(@path))
        end

        # Nothing can run between the passes of a block that does its own looping.
        #: (Hash[String, Symbol]) -> void
        def keep_fresh(changes)
          require_relative "../fresh_inputs"
          call = one_call
          @fresh_inputs = FreshInputs.new(scope, watched, changes) { call.call } unless counted?
        end

        #: () -> void
        def before_each
          fresh_inputs&.restore
        end

        #: () -> bool
        def before_each?
          !fresh_inputs.nil?
        end

        #: () -> ^() -> untyped
        def one_call
          @entry.one_call
        end

        #: (untyped) -> untyped
        def checked(result)
          result
        end

        #: (?_Instrument) -> call_loop
        def loop(instrument = @stopwatch)
          before_each? ? pausing_loop(one_call, instrument) { before_each } : @entry.loop
        end

        #: () -> call_loop
        def empty_loop
          before_each? ? pausing_loop(-> {}, @stopwatch) { nil } : @entry.empty_loop
        end

        #: () -> bool
        def counted?
          @entry.counted?
        end

        #: () -> Binding
        def scope
          @entry.scope
        end

        private

        # The instrument stands still while the block runs.
        #: (^() -> untyped, _Instrument) { () -> void } -> call_loop
        def pausing_loop(call, instrument)
          lambda do |left|
            while (left -= 1) >= 0
              instrument.pause
              yield
              instrument.resume
              call.call
            end
            left
          end
        end
      end
    end
  end
end
