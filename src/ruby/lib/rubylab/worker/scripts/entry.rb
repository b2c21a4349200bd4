# frozen_string_literal: true

require_relative "../program"

module Rubylab
  module Worker
    module Scripts
      # One report: a label, with a block, a String of source, or anything else that can be called.
      class Entry
        # @rbs @loop: call_loop?
        # @rbs @counted: bool

        attr_reader :label, :action #: untyped

        # An action that is `counted` takes the number of calls, and does its own looping.
        #: (untyped, untyped, ?counted: bool) -> void
        def initialize(label, action, counted: false)
          unless action.is_a?(String) || action.respond_to?(:call)
            raise ArgumentError, "report #{label.inspect} cannot be called"
          end

          @label = label
          @action = action
          @counted = counted
          @loop = nil
        end

        #: () -> bool
        def counted?
          @counted
        end

        # A String has no scope of its own, and neither has a Proc that was made from a Symbol or a method in C.
        #: () -> Binding
        def scope
          action.is_a?(Proc) && action.source_location ? action.binding : TOPLEVEL_BINDING
        end

        # Equal for reports that run the same code, wherever they were written. It is nil where Ruby cannot say.
        #: () -> untyped
        def code
          return action if action.is_a?(String)
          return unless defined?(RubyVM::InstructionSequence) && (action.is_a?(Proc) || action.is_a?(Method))

          without_places(RubyVM::InstructionSequence.of(action)&.to_a)
        end

        #: () -> ^() -> untyped
        def one_call
          work = action
          return evaluate("->() { #{work}\n}") if work.is_a?(String)

          counted? ? -> { work.call(1) } : -> { work.call }
        end

        #: () -> call_loop
        def loop
          return loop_of(action) unless counted?

          work = action
          lambda do |calls|
            work.call(calls) if calls.positive?
            -1
          end
        end

        #: () -> call_loop
        def empty_loop
          loop_of(action.is_a?(String) || counted? ? "nil" : proc {})
        end

        #: (Integer) -> void
        def call_times(calls)
          (@loop ||= loop).call(calls)
        end

        private

        #: (untyped) -> call_loop
        def loop_of(work)
          call = work.is_a?(String) ? work : "__action.call"
          source = Program.loop_source(call, false, Program.own_locals(call) { |text| evaluate(text) })
          evaluate("->(__action) { #{source} }").call(work)
        end

        #: (String) -> untyped
        def evaluate(text)
          TOPLEVEL_BINDING.dup.eval(text, "(report)")
        end

        # Compiled code opens with the name of its format, and ends with its instructions among their line numbers.
        #: (untyped) -> untyped
        def without_places(part)
          return part unless part.is_a?(Array)

          is_code = part.first.is_a?(String) && part.first.start_with?("YARV")
          (is_code ? part.last.grep(Array) : part).map { |each| without_places(each) }
        end
      end
    end
  end
end
