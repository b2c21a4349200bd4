# frozen_string_literal: true

module Rubylab
  module Worker
    # A benchmark's source text, turned into a bare loop that sees the locals of its setup.
    class Program
      # @rbs @job: job
      # @rbs @binding: Binding
      # @rbs @input_names: Array[Symbol]
      # @rbs @stopwatch: _Instrument
      # @rbs @before_each: (^() -> void)?

      UNROLLED_CALLS = 8

      # `text` is the source's own, or code that wraps it and starts on the same line.
      #: (Binding, source, ?String) -> untyped
      def self.evaluate(scope, source, text = source[:text])
        return scope.eval(text, source[:file], source[:line]) unless source[:frozen]

        scope.eval("# frozen_string_literal: true\n#{text}", source[:file], source[:line] - 1)
      end

      # A script's job has no code. It still gets the seed, and its variant's setup.
      #: (job, _Instrument) -> void
      def initialize(job, stopwatch)
        @job = job
        @stopwatch = stopwatch
        @before_each = @fresh_inputs = nil
        scope = scope_of_blocks
        @binding = scope || TOPLEVEL_BINDING
        # A block's own `seed` stays what it was.
        locals = job[:locals].reject { |name, _| name == "seed" && scope&.eval("defined?(seed)") }
        srand(job[:seed])
        locals.each { |name, value| @binding.local_variable_set(name, value) }
        evaluate(job[:variant_setup])
        # What a variant defines is its treatment. What the benchmark defines is the work, which must be the same.
        treatment = @binding.local_variables
        evaluate(code[:setup]) if job[:code]
        @input_names = @binding.local_variables - treatment
        compile_before_each if job[:code] && code[:before_each]
      end

      # Nil unless the job asks for them.
      attr_reader :fresh_inputs #: FreshInputs?

      #: () -> Binding
      def scope
        @binding
      end

      # Whatever the code might change.
      #: () -> Hash[String, untyped]
      def watched
        require_relative "named_values"
        sources = [@job[:variant_setup], code[:setup], code[:code]].compact
        NamedValues.in(@binding, sources.map { |source| source[:text].b }.join("\n"))
      end

      # From now on these inputs are put back before each call.
      #: (Hash[String, Symbol]) -> void
      def keep_fresh(changes)
        require_relative "fresh_inputs"
        users = @before_each
        call = one_call
        fresh = @fresh_inputs = FreshInputs.new(@binding, watched, changes) do
          users&.call
          call.call
        end
        @before_each = lambda do
          fresh.restore
          users&.call
        end
      end

      #: () -> void
      def before_each
        @before_each&.call
      end

      #: () -> bool
      def before_each?
        !@before_each.nil?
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

      #: () -> ^() -> untyped
      def one_call
        evaluate(code[:code]) { |text| code[:called] ? "->() do #{text}\nend" : "->() { #{text}\n}" }
      end

      # What a call has returned, seen through the benchmark's check.
      #: (untyped) -> untyped
      def checked(result)
        evaluate(code[:check]) { |check| "->(result) { #{check}\n}" }&.call(result)
      end

      # The `instrument` is paused for each `before_each`.
      #: (?_Instrument) -> call_loop
      def loop(instrument = @stopwatch)
        build_loop(@before_each, instrument) { |text| text }
      end

      #: () -> call_loop
      def empty_loop
        build_loop(@before_each && -> {}, @stopwatch) { "nil" }
      end

      # The loop returns -1 only if it made every call. The value is assigned because Ruby compiles an unused
      # literal away. Unless the code is quick, the value is then let go, or each collection would have to mark it.
      # A `while` would hand the code's `own_locals` to the next call, so they are cleared as that begins. The clearing
      # stands after the code, where it cannot turn a method's name into a local.
      # The code starts on the first line, so errors name the user's own.
      #: (String, bool, Array[Symbol]) -> String
      def self.loop_source(code, unroll, own_locals)
        forget = own_locals.map { |name| "#{name} = nil; " }.join
        copies = Array.new(UNROLLED_CALLS, "__value = (#{code.strip}); ").join(forget)
        bulk = "(#{copies}__left -= #{UNROLLED_CALLS}) while __left >= #{UNROLLED_CALLS} && (#{forget}true); "
        rest = "(__value = (#{code}\n); __value = nil) while (__left -= 1) >= 0 && (#{forget}true); "
        "->(__left) { #{bulk if unroll}#{rest}__left }"
      end

      # The locals that the code makes for itself. It does not run. The block evaluates text where the code will run.
      #: (String) { (String) -> untyped } -> Array[Symbol]
      def self.own_locals(code)
        outside, inside = yield("[->() {}, ->() { [->() {}, false && (#{code}\n)][0] }.call]")
        inside.binding.local_variables - outside.binding.local_variables
      end

      private

      # Nil for code that was given as text.
      #: () -> Binding?
      def scope_of_blocks
        if (replay = @job[:replay])
          require_relative "study_replay"
          # Data that the file draws at random must be the same on every side.
          srand(@job[:seed])
          StudyReplay.binding_of(replay)
        elsif (parcel = @job[:parcel])
          require_relative "carried"
          Carried.new(parcel).unpack
        end
      end

      # Its locals are declared first, without running it, so that the code sees what it assigns.
      #: () -> void
      def compile_before_each
        evaluate(code[:before_each]) { |text| "if false then #{text}\nend" }
        @before_each = evaluate(code[:before_each]) { |text| "->() { #{text}\n}" }
      end

      # The instrument stands still while `untimed` runs. The block gives the text to time.
      #: ((^() -> void)?, _Instrument) { (String) -> String } -> call_loop
      def build_loop(untimed, instrument)
        block = evaluate(code[:code]) { |text| "->() do #{yield text}\nend" } if code[:called]
        return evaluate(code[:code]) { |text| loop_over(yield(text), code[:unroll]) } unless block || untimed

        build = evaluate(code[:code]) do |text|
          call = block ? "__block.call" : yield(text)
          call = "__watch.pause; __untimed.call; __watch.resume; (#{call}\n)" if untimed
          "->(__watch, __untimed, __block) { #{loop_over(call, false)} }"
        end
        build.call(instrument, untimed, block)
      end

      #: (String, bool) -> String
      def loop_over(call, unroll)
        own_locals = Program.own_locals(call) { |text| evaluate(code[:code]) { text } }
        Program.loop_source(call, unroll, own_locals)
      end

      #: () -> code_job
      def code
        @job[:code] || raise("this job has no code")
      end

      #: (source?) ?{ (String) -> String } -> untyped
      def evaluate(source)
        return unless source

        Program.evaluate(@binding, source, block_given? ? yield(source[:text]) : source[:text])
      end
    end
  end
end
