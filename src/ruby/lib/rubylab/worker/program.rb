# frozen_string_literal: true

module Rubylab
  module Worker
    # A benchmark's source text, turned into a bare loop that sees the locals of its setup.
    class Program
      UNROLLED_CALLS = 8

      #: (untyped) -> void
      def initialize(job)
        @job = job
        @binding = TOPLEVEL_BINDING
        srand(job[:locals]["seed"])
        job[:locals].each { |name, value| @binding.local_variable_set(name, value) }
        evaluate(job[:variant_setup])
        # What a variant defines is its treatment. What the benchmark defines is the work, which must be the same.
        treatment = @binding.local_variables
        evaluate(job[:setup])
        @input_names = @binding.local_variables - treatment
      end

      #: () -> Hash[String, untyped]
      def inputs
        pairs = @input_names.map { |name| [name.to_s, @binding.local_variable_get(name)] }
        pairs.select { |_, value| Canonical.data?(value) }.to_h
      end

      # What one call returns, seen through the benchmark's check.
      #: () -> untyped
      def value
        result = evaluate(@job[:code]) { |code| "->() { #{code}\n}" }.call
        return nil unless @job[:check]

        evaluate(@job[:check]) { |check| "->(result) { #{check}\n}" }.call(result)
      end

      #: () -> untyped
      def loop
        evaluate(@job[:code]) { |code| Program.loop_source(code, @job[:unroll]) }
      end

      #: () -> untyped
      def empty_loop
        evaluate(@job[:code]) { Program.loop_source("nil", @job[:unroll]) }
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

      #: (untyped) ?{ (String) -> String } -> untyped
      def evaluate(source)
        return unless source

        @binding.eval(block_given? ? yield(source[:text]) : source[:text], source[:file], source[:line])
      end
    end
  end
end
