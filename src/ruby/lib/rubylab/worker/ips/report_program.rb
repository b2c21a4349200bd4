# frozen_string_literal: true

require_relative "entry"

module Rubylab
  module Worker
    module Ips
      # One report of a benchmark-ips script, behind the same methods as Program.
      class ReportProgram
        # @rbs @entry: Entry
        # @rbs @path: String

        #: (Entry, String) -> void
        def initialize(entry, path)
          @entry = entry
          @path = path
        end

        #: () -> Hash[String, untyped]
        def inputs
          {}
        end

        #: () -> Hash[String, untyped]
        def watched
          require_relative "../named_values"
          action = @entry.action
          # A String has no scope of its own, and neither has a Proc that was made from a Symbol or a method in C.
          has_scope = action.is_a?(Proc) && action.source_location
          NamedValues.in(has_scope ? action.binding : TOPLEVEL_BINDING, File.binread(@path))
        end

        #: () -> void
        def before_each; end

        #: () -> bool
        def before_each?
          false
        end

        #: () -> untyped
        def value
          action = @entry.action
          return TOPLEVEL_BINDING.dup.eval(action) if action.is_a?(String)

          counted? ? action.call(1) : action.call
        end

        #: (?_Instrument?) -> call_loop
        def loop(_instrument = nil)
          @entry.loop
        end

        #: () -> call_loop
        def empty_loop
          Entry.compile(@entry.action.is_a?(String) || counted? ? "nil" : proc {})
        end

        #: () -> bool
        def counted?
          @entry.counted?
        end
      end
    end
  end
end
