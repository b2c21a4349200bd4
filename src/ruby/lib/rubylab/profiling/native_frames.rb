# frozen_string_literal: true

require_relative "../text"
require_relative "debug_info"
require_relative "samples"

module Rubylab
  module Profiling
    # Turns perf's stacks into those that a reader wants: with inlined functions, and without the interpreter's way
    # down from one method to the next.
    class NativeFrames
      # @rbs @harness: Array[String]
      # @rbs @stacks: Hash[Array[native_frame], Integer]
      # @rbs @sources: Hash[String, Hash[String, Array[source_frame]]]

      INTERPRETER = /\A(rb_)?vm_(exec|call|sendish|yield|invoke)|\A(rb_yield|invoke_block|invoke_iseq_block)/ #: Regexp
      COLLECTOR = /\A(gc_(start|sweep|mark|continue|rest)|garbage_collect)/ #: Regexp
      JIT_CODE = "(JIT code)"
      INTERPRETING = "(interpreter)"
      # Ruby's own headers are full of one-line functions, which would only make every stack taller.
      RUBY_HEADER = %r{/include/ruby-|/usr/include/} #: Regexp

      # Stacks are from the innermost frame out. The `idle` ones were taken while only the worker's own code ran.
      #: (Array[Array[native_frame]], idle: Array[Array[native_frame]]) -> void
      def initialize(stacks, idle:)
        @stacks = stacks.tally
        @harness = idle.flat_map { |stack| stack.map { name_of(_1) }.drop_while { !_1.match?(INTERPRETER) } }.uniq
        by_library = @stacks.keys.flatten.uniq.group_by { |frame| frame[:library] }
        @sources = by_library.to_h { |library, own| [library, DebugInfo.look_up(library, own.map { _1[:address] })] }
      end

      #: () -> Samples
      def samples
        @stacks.each_with_object(Samples.new) do |(frames, count), samples|
          names = frames.flat_map { |frame| names_at(frame) }.reverse
          samples.add(stack(names), count, under: entry(names), place: place(frames))
        end
      end

      private

      #: (native_frame) -> String
      def name_of(frame)
        return Text.c_function(frame[:name]) unless frame[:name] == "[unknown]"

        frame[:library].match?(%r{/perf-\d+\.map\z|\A//anon}) ? JIT_CODE : "(in #{File.basename(frame[:library])})"
      end

      # Empty unless the debug information agrees with perf on the function, since a linker may have moved it.
      #: (native_frame) -> Array[source_frame]
      def source_frames(frame)
        found = @sources.fetch(frame[:library])[frame[:address]].to_a
        found.any? && Text.c_function(found.fetch(-1)[:name]) == name_of(frame) ? found : []
      end

      #: (native_frame) -> Array[String]
      def names_at(frame)
        inlined = source_frames(frame)[...-1].to_a.reject { |each| each[:file].match?(RUBY_HEADER) }
        [*inlined.map { |each| each[:name] }, name_of(frame)]
      end

      # Time in a library without lines, such as memcpy's, goes to the nearest line that called it.
      #: (Array[native_frame]) -> [String, Integer]?
      def place(frames)
        own = frames.take_while { |frame| !name_of(frame).match?(INTERPRETER) }
        return if own.any? { |frame| name_of(frame).match?(COLLECTOR) }

        found = own.lazy.flat_map { |frame| source_frames(frame) }.find do |each|
          each[:line].positive? && !each[:file].match?(RUBY_HEADER) && File.file?(each[:file])
        end
        [found[:file], found[:line]] if found
      end

      # From the root. Recursion is folded, or a JSON tree's depth would split each function into slivers.
      #: (Array[String]) -> Array[String]
      def stack(names)
        inner = names.drop_while { |name| @harness.include?(name) || name.start_with?("(in ") }
        # Without a sample of the idle worker, all up to the first Ruby frame is known to be the harness.
        inner = inner.drop_while { |name| !name.match?(INTERPRETER) } if inner.include?("ruby_run_node")
        shown = inner[...-1].to_a.reject { |name| name == JIT_CODE || name.match?(INTERPRETER) } #: Array[String]
        shown << (inner.empty? || inner.fetch(-1).match?(INTERPRETER) ? INTERPRETING : inner.fetch(-1))
        collecting = shown.index { |name| name.match?(COLLECTOR) }
        shown.insert(collecting, Samples::COLLECTOR) if collecting
        folded = [] #: Array[String]
        shown.each { |name| folded = folded.take_while { |outer| outer != name } << name }
        folded
      end

      # The C function that Ruby code called, and that the innermost one works for.
      #: (Array[String]) -> String?
      def entry(names)
        return Samples::COLLECTOR if names.any?(COLLECTOR)

        last_of_ruby = names.rindex { |name| name == JIT_CODE || name.match?(INTERPRETER) }
        names[last_of_ruby + 1] if last_of_ruby && last_of_ruby < names.size - 2
      end
    end
  end
end
