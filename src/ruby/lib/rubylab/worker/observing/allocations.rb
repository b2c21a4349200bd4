# frozen_string_literal: true

require "objspace"

module Rubylab
  module Worker
    # Counts new objects and their bytes by line and class. The collector is off, so that each can still be asked for
    # its size afterwards.
    class Allocations
      # @rbs @rows: tally
      # @rbs @generation: Integer
      # @rbs @whole: bool
      # @rbs @vm_objects: Integer
      # @rbs @live_slots: Integer

      # Past this much garbage, what there is so far is counted and collected, even in the middle of a call.
      MAX_GARBAGE_BYTES = 256 << 20
      MIN_SLOT_BYTES = 40
      POLL_SECONDS = 0.02
      SIGNAL = "PROF"
      OWN_FOLDER = __dir__.to_s #: String
      CLASS_OF = Kernel.instance_method(:class) #: UnboundMethod
      NAME_OF = Module.instance_method(:name) #: UnboundMethod

      #: () -> live_heap
      def self.live_heap
        GC.start
        types = ObjectSpace.count_objects.select { |type, _| type.to_s.start_with?("T_") }
        { objects: GC.stat(:heap_live_slots), bytes: ObjectSpace.memsize_of_all, types: types }
      end

      #: () -> void
      def initialize
        @rows = {}
        @whole = true
        @vm_objects = 0
      end

      #: () -> void
      def resume
        ObjectSpace.trace_object_allocations_start
        @vm_objects -= GC.stat(:total_allocated_objects)
      end

      #: () -> void
      def pause
        @vm_objects += GC.stat(:total_allocated_objects)
        ObjectSpace.trace_object_allocations_stop
      end

      # The block makes the calls.
      #: () { () -> void } -> allocation_count
      def count(&calls)
        was_off = GC.disable
        count_without_collector(&calls)
      ensure
        GC.enable unless was_off
      end

      private

      #: () { () -> void } -> allocation_count
      def count_without_collector(&calls)
        ObjectSpace.trace_object_allocations_clear
        begin_generation
        resume
        pause
        @vm_objects = 0
        with_limit(&calls)
        harvest
        allocated = @rows.map { |(file, line, name), (objects, bytes)| [file, line, name, objects, bytes] } #: Array[allocation]
        { allocated: allocated, vm_objects: @vm_objects, whole: @whole }
      end

      #: () -> void
      def begin_generation
        @live_slots = GC.stat(:heap_live_slots)
        @generation = GC.count
      end

      # A signal's handler runs on the code's own thread, which therefore allocates nothing meanwhile.
      #: () { () -> void } -> void
      def with_limit
        earlier = Signal.trap(SIGNAL) { make_room if over_limit? }
        guard = Thread.new do
          loop do
            sleep POLL_SECONDS
            Process.kill(SIGNAL, Process.pid) if over_limit?
          end
        end
        yield
      ensure
        guard&.kill&.join
        Signal.trap(SIGNAL, earlier || "DEFAULT")
      end

      #: () -> bool
      def over_limit?
        new_slots = GC.stat(:heap_live_slots) - @live_slots
        GC.stat(:malloc_increase_bytes) + (new_slots * MIN_SLOT_BYTES) > MAX_GARBAGE_BYTES
      end

      #: () -> void
      def make_room
        before = GC.stat(:total_allocated_objects)
        harvest
        collect
        begin_generation
        @vm_objects -= GC.stat(:total_allocated_objects) - before
      end

      # Code that starts the collector itself has freed objects that were never counted.
      #: () -> void
      def harvest
        @whole &&= GC.count == @generation
        tally
      end

      # Tracing is on, or a freed object's line would pass to the next one in its slot.
      #: () -> void
      def collect
        ObjectSpace.trace_object_allocations do
          GC.enable
          GC.start
          GC.disable
        end
      end

      #: () -> void
      def tally
        ObjectSpace.each_object do |object|
          next if (ObjectSpace.allocation_generation(object) || -1) < @generation

          file = ObjectSpace.allocation_sourcefile(object).to_s
          next if file.start_with?(OWN_FOLDER)

          name = NAME_OF.bind(CLASS_OF.bind(object).call).call || "(anonymous class)"
          row = (@rows[[file, ObjectSpace.allocation_sourceline(object).to_i, name]] ||= [0, 0])
          row[0] += 1
          row[1] += ObjectSpace.memsize_of(object)
        end
      end
    end
  end
end
