# frozen_string_literal: true

module Rubylab
  module Worker
    module Suites
      # Tells which of the changed lines a test has run. A line costs time only the first time that a test comes to it.
      module Tripwires
        # Setting a wire again takes a walk through its file. After so many, a line that many tests have run is let go.
        MAX_SETTINGS = 20_000
        MANY_TESTS = 100
        MAX_LINES = 2000
        # For each wire that has gone off since `take`: how to set it again, and the name of its line.
        TRIPPED = {} #: Hash[TracePoint, [^() -> void, String]] # rubocop:disable Style/MutableConstant
        TESTS = Hash.new(0) #: Hash[String, Integer]

        # `lines` are by the whole path of each file, which has not been loaded yet.
        #: (Hash[String, Array[Integer]]) -> void
        def self.install(lines)
          return if RUBY_ENGINE != "ruby" || RUBY_VERSION < "2.6" || lines.values.flatten.size > MAX_LINES

          TracePoint.new(:script_compiled) do |event|
            code = event.instruction_sequence
            changed = lines[code.absolute_path.to_s] unless event.eval_script
            statements_at(code, changed).each { |line| lay(code, line) } if changed
          end.enable
        end

        # The names of the lines that have been run since the last time. Unless this ends a `test`, they count for none.
        #: (test: bool) -> Array[String]
        def self.take(test:)
          return [] if TRIPPED.empty?

          tripped = TRIPPED.values
          TRIPPED.clear
          has_room = TESTS.values.inject(0, :+) < MAX_SETTINGS
          tripped.map do |arm, name|
            TESTS[name] += 1 if test
            arm.call if has_room || TESTS[name] < MANY_TESTS
            name
          end
        end

        # A changed line may be in the middle of a statement, which begins above it.
        #: (untyped, Array[Integer]) -> Array[Integer]
        def self.statements_at(code, lines)
          starts = starts_in(code).sort.reverse
          lines.map { |line| starts.bsearch { |start| start <= line } }.compact.uniq
        end

        #: (untyped) -> Array[Integer]
        def self.starts_in(code)
          starts = code.trace_points.select { |_, event| event == :line }.map(&:first)
          code.each_child { |child| starts.concat(starts_in(child)) }
          starts
        end

        #: (untyped, Integer) -> void
        def self.lay(code, line)
          name = "#{code.absolute_path}:#{line}"
          arm = nil #: untyped
          wire = TracePoint.new(:line) do |tripped|
            tripped.disable
            TRIPPED[tripped] = [arm, name]
          end
          arm = -> { wire.enable(target: code, target_line: line) }
          arm.call
        end
        private_class_method :statements_at, :starts_in, :lay
      end
    end
  end
end
