# frozen_string_literal: true

require_relative "../counters"

module Rubylab
  module Worker
    # What a sampling profiler needs from inside the worker.
    module Sampling
      INTERVAL_MICROSECONDS = 500
      IDLE_STEPS = 300_000

      # When the code itself was running. The runner drops every sample from outside these windows.
      class Windows
        MAX_EDGES = 400_000

        # Each window's start and end, in nanoseconds of the monotonic clock.
        attr_reader :edges #: Array[Integer]

        #: () -> void
        def initialize
          @edges = []
        end

        #: () -> void
        def resume
          @edges << Counters.now
        end

        #: () -> void
        def pause
          @edges << Counters.now
        end

        #: () -> bool
        def full?
          @edges.size >= MAX_EDGES
        end
      end

      # A window in which only the worker's own frames are on the stack, so that the runner learns which those are.
      #: () -> Array[Integer]
      def self.idle
        start = Counters.now
        left = IDLE_STEPS
        left -= 1 until left.zero?
        [start, Counters.now]
      end

      # stackprof is loaded only now, after the setup has chosen its gems. The block returns its windows.
      #: (Array[String]) { () -> Array[Integer] } -> ruby_profile
      def self.ruby_frames(stackprof_path)
        $LOAD_PATH.unshift(*stackprof_path)
        require "stackprof"
        [String, Array].each { |owner| give_frame_to_plus(owner) }
        windows = [] #: Array[Integer]
        profile = Object.const_get(:StackProf).run(mode: :wall, interval: INTERVAL_MICROSECONDS, raw: true) do
          windows = yield
        end
        { windows: windows, frames: profile[:frames], raw: profile[:raw], raw_lines: profile[:raw_lines],
          microseconds: profile[:raw_sample_timestamps] }
      end

      # The VM adds two Strings or Arrays without a method call, which would hide all that copying in the caller. It
      # stops doing so for a method that has been defined again.
      #: (Class) -> void
      def self.give_frame_to_plus(owner)
        owner.__send__(:alias_method, :__rubylab_plus, :+)
        owner.__send__(:remove_method, :+)
        owner.__send__(:alias_method, :+, :__rubylab_plus)
        owner.__send__(:remove_method, :__rubylab_plus)
      end
    end
  end
end
