# frozen_string_literal: true

require_relative "../ballast"
require_relative "gauge"
require_relative "stacks"

module Rubylab
  module Worker
    module Suites
      # The test process's half of the talk with the runner, whose half is Rubylab::Suites::SideRun. They speak through
      # two named pipes, since any number of programs may stand between them.
      class Session
        # @rbs @requests: File
        # @rbs @replies: File
        # @rbs @wanted: Hash[untyped, Integer]
        # @rbs @gauge: Gauge
        # @rbs @ballast: Array[Array[String]]
        # @rbs @runs: Integer

        # It holds the folder of the pipes.
        VARIABLE = "RUBYLAB_SUITE"
        # Each process draws its own, or one side would have the same luck with its heap in every round.
        BALLAST_BYTES = 1 << 20

        # Not in a run of tests that is itself part of a test.
        #: () -> bool
        def self.possible?
          ENV.key?(VARIABLE)
        end

        # `tests` are by keys of the adapter's own. Where a command starts several processes, they take turns.
        #: [Outcome] (Hash[untyped, suite_test]) { (Session) -> Outcome } -> Outcome
        def self.open(tests)
          folder = ENV.delete(VARIABLE).to_s
          File.open(File.join(folder, "lock"), "w") do |lock|
            lock.flock(File::LOCK_EX)
            session = new(folder, tests)
            outcome = yield session
            session.close
            outcome
          end
        end

        # `code` is the test's method or block, if it has one.
        #: (untyped, untyped) -> suite_test
        def self.test(name, code)
          file, line = code&.source_location
          compiled = RubyVM::InstructionSequence.of(code) if code && defined?(RubyVM::InstructionSequence)
          last_line = compiled.to_a.dig(4, :code_location, 2)
          { name: name.to_s, file: file ? File.expand_path(file.to_s) : "", line: line.to_i, last_line: last_line }
        end

        #: (String, Hash[untyped, suite_test]) -> void
        def initialize(folder, tests)
          @requests = File.new(File.join(folder, "requests"), "rb")
          @replies = File.new(File.join(folder, "replies"), "wb")
          @replies.sync = true
          @ballast = Ballast.draw(Random.new_seed, BALLAST_BYTES)
          @gauge = Gauge.new
          keys = tests.keys
          @wanted = ask(:tests, Process.pid, tests.values).map { |index| [keys.fetch(index), index] }.to_h
        end

        #: (untyped) -> bool
        def wants?(key)
          @wanted.key?(key)
        end

        # Runs the test as often as the runner says. The block runs it once, and gives :passed, :skipped, or
        # the message of its failure.
        #: (untyped) { () -> ending_of_test } -> void
        def serve(key, &test)
          return unless wants?(key)

          @runs = 0
          request, *arguments = ask(:at, @wanted.fetch(key))
          request, *arguments = ask(:answer, __send__(request, *arguments, &test)) until request == :next
        end

        #: () -> void
        def close
          @replies.write(Marshal.dump([:done]))
          [@requests, @replies].each(&:close)
        end

        private

        #: (Symbol, *untyped) -> untyped
        def ask(*message)
          @replies.write(Marshal.dump(message))
          Marshal.load(@requests) # rubocop:disable Security/MarshalLoad -- from our own runner
        end

        # Once for each seed, or until it does not pass. Both sides get the same seeds, and so draw the same data.
        #: (Array[Integer]) { () -> ending_of_test } -> Array[suite_reading]
        def run(seeds, &test)
          readings = [] #: Array[suite_reading]
          seeds.each do |seed|
            srand(seed)
            readings << @gauge.read(first: (@runs += 1) == 1, &test)
            break unless readings.last[:outcome] == :passed
          end
          readings
        end

        #: (Array[Integer]) { () -> ending_of_test } -> Array[query]
        def queries(seeds, &test)
          @gauge.statements.list { run(seeds, &test) }
        end

        #: (Array[Integer]) { () -> ending_of_test } -> Hash[stack, Integer]
        def stacks(seeds, &test)
          stacks = Stacks.new
          run(seeds) { stacks.during(&test) }
          stacks.counts
        end
      end
    end
  end
end
