# frozen_string_literal: true

require_relative "../program"

module Rubylab
  module Worker
    module Ips
      # One `x.report`: a label, with a block, a String of source, or anything else that can be called.
      class Entry
        # @rbs @loop: call_loop?

        attr_reader :label, :action #: untyped

        #: (untyped) -> call_loop
        def self.compile(action)
          scope = TOPLEVEL_BINDING.dup
          scope.local_variable_set(:__action, action)
          scope.eval(Program.loop_source(action.is_a?(String) ? action : "__action.call", false), "(report)")
        end

        #: (untyped, untyped) -> void
        def initialize(label, action)
          unless action.is_a?(String) || action.respond_to?(:call)
            raise ArgumentError,
                  "report #{label.inspect} cannot be called"
          end

          @label = label
          @action = action
          @loop = nil
        end

        # As in benchmark-ips, a block that takes an argument does its own looping.
        #: () -> bool
        def counted?
          action.respond_to?(:arity) && action.arity.positive?
        end

        # Equal for reports that run the same code, wherever they were written. It is nil where Ruby cannot say.
        #: () -> untyped
        def code
          return action if action.is_a?(String)
          return unless defined?(RubyVM::InstructionSequence) && (action.is_a?(Proc) || action.is_a?(Method))

          without_places(RubyVM::InstructionSequence.of(action)&.to_a)
        end

        #: () -> call_loop
        def loop
          return Entry.compile(action) unless counted?

          work = action
          lambda do |calls|
            work.call(calls) if calls.positive?
            -1
          end
        end

        #: (Integer) -> void
        def call_times(calls)
          (@loop ||= loop).call(calls)
        end

        private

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
