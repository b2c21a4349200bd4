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
      end
    end
  end
end
