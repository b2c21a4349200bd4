# frozen_string_literal: true

require "zlib"
require_relative "../notes/failures"
require_relative "../notes/suites"
require_relative "../processes/variant_failure"
require_relative "../text"
require_relative "../worker/suites/gauge"
require_relative "../worker/suites/stacks"
require_relative "channel"
require_relative "command"
require_relative "test"

module Rubylab
  module Suites
    # Takes one side through its suite, a test at a time. Worker::Suites::Session is its other half.
    class SideRun
      # @rbs @channel: Channel
      # @rbs @wanted: Set[key]?
      # @rbs @timeout: Float
      # @rbs @offered: Array[Test]
      # @rbs @seen: Hash[[String, String], Integer]
      # @rbs @pid: Integer?

      SECONDS_TO_STOP = 10.0
      SAMPLING_SECONDS = 0.0005
      ADDRESS = /0x\h{8,}/ #: Regexp

      attr_reader :launch #: Toolchain::Launch
      # All that its processes have named so far.
      attr_reader :tests #: Array[Test]
      # The one at which it waits.
      attr_reader :current #: Test?

      # Only the tests with the `wanted` keys are run, or else all. The `timeout` is for what happens between two.
      #: (Toolchain::Launch, wanted: Set[key]?, timeout: Float, ?prove: bool) -> void
      def initialize(launch, wanted:, timeout:, prove: false)
        @launch = launch
        @wanted = wanted
        @timeout = timeout
        @tests = []
        @offered = []
        @seen = Hash.new(0)
        @pid = @current = nil
        @channel = Channel.new(launch, prove:)
      end

      # Does not wait. Without a `command`, that of the side's own files is found.
      #: (command?, ?watching: Hash[String, Array[Integer]]) -> void
      def start(command, watching: {})
        @channel.watch(watching)
        return @channel.process.start(launch.command(command), chdir: launch.working_folder) if command

        found = Command.for(launch.checkouts.fetch(0).folder, launch.working_folder)
        @channel.process.start(found.to_s, chdir: found.folder)
      end

      # Goes on to the next test, and returns that. It is nil once the command has ended.
      #: () -> Test?
      def advance
        @channel.tell([:next]) if current
        @current = nil
        until current
          kind, *fields = hear(@timeout) || (return nil)
          @pid = nil if kind == :done
          choose(*fields) if kind == :tests # steep:ignore
          @current = @offered.fetch(fields.fetch(0)) if kind == :at
        end
        current
      end

      # The `numbers` choose the seeds. It is stopped after so many seconds.
      #: (Array[Integer], Float) -> Array[Worker::suite_reading]
      def run(numbers, seconds) = ask(:run, numbers, seconds)

      #: (Float) -> Array[Worker::query]
      def queries(seconds) = ask(:queries, [1], seconds)

      #: (Array[Integer], Float) -> Hash[Worker::stack, Integer]
      def stacks(numbers, seconds)
        ask(:stacks, numbers, seconds, every: SAMPLING_SECONDS) { signal(Worker::Suites::Stacks::SIGNAL) }
      end

      #: () -> Processes::OutsideProcess
      def process = @channel.process

      #: () -> Process::Status?
      def status = @channel.status

      #: () -> void
      def close = @channel.close

      private

      #: (Symbol, Array[Integer], Float, **Float) ?{ () -> void } -> untyped
      def ask(request, numbers, seconds, **pace, &)
        seed = Zlib.crc32(current&.name.to_s)
        @channel.tell([request, numbers.map { |number| seed + number }])
        reply = @channel.listen(seconds, **pace, &)
        signal(Worker::Suites::Gauge::STOP) if reply == :late
        kind, answer = reply == :late ? hear(SECONDS_TO_STOP) : reply
        kind == :answer ? answer : raise(ended_early)
      end

      #: (Float) -> untyped
      def hear(seconds)
        message = @channel.listen(seconds)
        raise failure(Notes::Failures.command_hang(seconds:, log: process.log)) if message == :late
        raise ended_early if @pid && (message.nil? || message.first == :tests)

        message
      end

      #: (Integer, Array[Worker::suite_test]) -> void
      def choose(pid, named)
        @pid = pid
        @offered = named.map { |test| test_of(test) }
        tests.concat(@offered)
        @channel.tell(@offered.each_index.select { |at| @wanted.nil? || @wanted&.include?(@offered.fetch(at).key) })
      end

      #: (Worker::suite_test) -> Test
      def test_of(given)
        name = Text.utf8(launch.side.without_own_folders(given[:name])).gsub(ADDRESS, "0x")
        file = Text.utf8(given[:file]).delete_prefix("#{launch.checkouts.fetch(0).root}/")
        Test.new(name:, file:, line: given[:line], last_line: given[:last_line],
                 earlier: (@seen[[file, name]] += 1) - 1)
      end

      #: (String) -> void
      def signal(name)
        @pid&.then { |pid| Process.kill(name, pid) }
      rescue Errno::ESRCH
        nil
      end

      #: () -> Processes::VariantFailure
      def ended_early = failure(Notes::Suites.ended_early(test: current&.name, log: process.log))

      #: (Notes::Note) -> Processes::VariantFailure
      def failure(note) = Processes::VariantFailure.new(launch.name, note)
    end
  end
end
