# frozen_string_literal: true

require_relative "../counters"
require_relative "../stopwatch"
require_relative "statements"
require_relative "tripwires"

module Rubylab
  module Worker
    module Suites
      # Takes the figures of one run of a test.
      class Gauge
        # @rbs @stopwatch: Stopwatch
        # @rbs @pid: Integer
        # @rbs @compiled: Integer
        # @rbs @running: bool
        # @rbs @stopped: bool

        # No StandardError, so that the code's own `rescue` does not go on with a test that hangs.
        class Stopped < SecurityError; end

        # The runner sends it to end a test. A process that is not ready for it ignores it.
        STOP = "URG"

        attr_reader :statements #: Statements

        #: () -> void
        def initialize
          @stopwatch = Stopwatch.new(Counters.new)
          @statements = Statements.new
          @pid = Process.pid
          @compiled = 0
          @running = @stopped = false
          Signal.trap(STOP) { stop }
          watch_compiler if RUBY_ENGINE == "ruby" && RUBY_VERSION >= "2.6"
        end

        #: () { () -> ending_of_test } -> suite_reading
        def read(&test)
          statements.watch
          Tripwires.take(test: false)
          queries = statements.count
          files = files_loaded
          ending = timed(&test)
          outcome, failure = ending.is_a?(String) ? [:failed, ending] : [ending, nil] #: [Symbol, String?]
          figures = Stopwatch::FIELDS.zip(@stopwatch.reading).to_h
          { outcome: outcome, own_ns: figures[:wall_ns].to_i - figures[:stolen_ns].to_i, gc_ns: figures[:gc_ns].to_i,
            allocations: figures[:allocations], queries: statements.count - queries, loads: files_loaded != files,
            reached: Tripwires.take(test: true), failure: failure }
        end

        private

        #: () { () -> ending_of_test } -> ending_of_test
        def timed
          outcome = :failed #: ending_of_test
          @stopped = false
          @running = true
          @stopwatch.slice(->(_) { (outcome = yield) && -1 }, 0, 1)
          # A child that the test forked must not go on to answer the runner.
          exit!(0) if Process.pid != @pid
          @stopped ? :stopped : outcome
        rescue Stopped
          :stopped
        ensure
          @running = false
        end

        #: () -> void
        def stop
          return unless @running

          @stopped = true
          raise Stopped, "rubylab has stopped this test, which took too long"
        end

        #: () -> Integer
        def files_loaded
          $LOADED_FEATURES.size + @compiled
        end

        # `load` leaves no other trace.
        #: () -> void
        def watch_compiler
          TracePoint.new(:script_compiled) { |event| @compiled += 1 unless event.eval_script }.enable
        end
      end
    end
  end
end
