# frozen_string_literal: true

require_relative "../counters"
require_relative "../stopwatch"
require_relative "loading"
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
        # @rbs @first_run: Thread?
        # @rbs @files_aside: Integer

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
          @compiled = @files_aside = 0
          @first_run = nil
          Loading.install(self)
          @running = @stopped = false
          Signal.trap(STOP) { stop }
          watch_compiler if RUBY_ENGINE == "ruby" && RUBY_VERSION >= "2.6"
        end

        # What a `first` run loads is no part of it. A later run that loads a file does so every time.
        #: (first: bool) { () -> ending_of_test } -> suite_reading
        def read(first:, &test)
          statements.watch
          Tripwires.take(test: false)
          queries = statements.count
          files = files_loaded
          ending = timed(first, &test)
          outcome, failure = ending.is_a?(String) ? [:failed, ending] : [ending, nil] #: [Symbol, String?]
          figures = Stopwatch::FIELDS.zip(@stopwatch.reading).to_h
          { outcome: outcome, own_ns: figures[:wall_ns].to_i - figures[:stolen_ns].to_i,
            gc_ns: Stopwatch.chance_gc_ns(figures), allocations: figures[:allocations],
            queries: statements.count - queries, loads: files_loaded != files,
            reached: Tripwires.take(test: true), failure: failure }
        end

        # The block loads a file.
        #: [Outcome] () { () -> Outcome } -> Outcome
        def aside
          return yield unless Thread.current.equal?(@first_run)

          @stopwatch.pause
          files = files_loaded
          begin
            @first_run = nil
            yield
          ensure
            @first_run = Thread.current
            @files_aside += files_loaded - files
            @stopwatch.resume
          end
        end

        private

        #: (bool) { () -> ending_of_test } -> ending_of_test
        def timed(first)
          @first_run = first ? Thread.current : nil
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
          @first_run = nil
        end

        #: () -> void
        def stop
          return unless @running

          @stopped = true
          raise Stopped, "rubylab has stopped this test, which took too long"
        end

        # But for those whose time was left out.
        #: () -> Integer
        def files_loaded
          $LOADED_FEATURES.size + @compiled - @files_aside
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
