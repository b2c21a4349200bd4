# frozen_string_literal: true

module Rubylab
  module Worker
    # A benchmark's source text, turned into a bare loop that sees the locals of its setup.
    class Program
      # @rbs @job: job
      # @rbs @binding: Binding
      # @rbs @input_names: Array[Symbol]
      # @rbs @stopwatch: Stopwatch
      # @rbs @before_each: (^() -> void)?

      UNROLLED_CALLS = 8

      # A script's job has no code. It still gets the seed, and its variant's setup.
      #: (job, Stopwatch) -> void
      def initialize(job, stopwatch)
        @job = job
        @stopwatch = stopwatch
        @before_each = nil
        @binding = TOPLEVEL_BINDING
        srand(job[:seed])
        job[:locals].each { |name, value| @binding.local_variable_set(name, value) }
        evaluate(job[:variant_setup])
        # What a variant defines is its treatment. What the benchmark defines is the work, which must be the same.
        treatment = @binding.local_variables
        evaluate(code[:setup]) if job[:code]
        @input_names = @binding.local_variables - treatment
        compile_before_each if job[:code] && code[:before_each]
      end

      # Whatever the code might change.
      #: () -> Hash[String, untyped]
      def watched
        require_relative "named_values"
        sources = [@job[:variant_setup], code[:setup], code[:code]].compact
        NamedValues.in(@binding, sources.map { |source| source[:text].b }.join("\n"))
      end

      #: () -> void
      def before_each
        @before_each&.call
      end

      # Whether the code does its own looping.
      #: () -> bool
      def counted?
        false
      end

      #: () -> Hash[String, untyped]
      def inputs
        require_relative "canonical"
        pairs = @input_names.map { |name| [name.to_s, @binding.local_variable_get(name)] }
        pairs.select { |_, value| Canonical.data?(value) }.to_h
      end

      # What one call returns, seen through the benchmark's check.
      #: () -> untyped
      def value
        result = evaluate(code[:code]) { |text| "->() { #{text}\n}" }.call
        return nil unless code[:check]

        evaluate(code[:check]) { |check| "->(result) { #{check}\n}" }.call(result)
      end

      #: () -> call_loop
      def loop
        return loop_with_pauses(@before_each) { |text| text } if @before_each

        evaluate(code[:code]) { |text| Program.loop_source(text, code[:unroll]) }
      end

      #: () -> call_loop
      def empty_loop
        return loop_with_pauses(-> {}) { "nil" } if @before_each

        evaluate(code[:code]) { Program.loop_source("nil", code[:unroll]) }
      end

      # The loop returns -1 only if it made every call. The value is assigned because Ruby compiles an unused
      # literal away. The code starts on the first line, so errors name the user's own.
      #: (String, bool) -> String
      def self.loop_source(code, unroll)
        copies = "__value = (#{code.strip}); " * UNROLLED_CALLS
        bulk = unroll ? "while __left >= #{UNROLLED_CALLS}; #{copies}__left -= #{UNROLLED_CALLS}; end; " : ""
        "->(__left) { #{bulk}while (__left -= 1) >= 0; __value = (#{code}\n); end; __left }"
      end

      private

      # Its locals are declared first, without running it, so that the code sees what it assigns.
      #: () -> void
      def compile_before_each
        evaluate(code[:before_each]) { |text| "if false then #{text}\nend" }
        @before_each = evaluate(code[:before_each]) { |text| "->() { #{text}\n}" }
      end

      # The stopwatch stands still while `untimed` runs.
      #: ((^() -> void)?) { (String) -> String } -> call_loop
      def loop_with_pauses(untimed)
        build = evaluate(code[:code]) do |text|
          call = "__watch.pause; __untimed.call; __watch.resume; (#{yield text}\n)"
          "->(__watch, __untimed) { #{Program.loop_source(call, false)} }"
        end
        build.call(@stopwatch, untimed)
      end

      #: () -> code_job
      def code
        @job[:code] || raise("this job has no code")
      end

      #: (source?) ?{ (String) -> String } -> untyped
      def evaluate(source)
        return unless source

        @binding.eval(block_given? ? yield(source[:text]) : source[:text], source[:file], source[:line])
      end
    end
  end
end
