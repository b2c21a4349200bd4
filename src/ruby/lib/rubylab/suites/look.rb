# frozen_string_literal: true

require_relative "../definition/benchmarks/test"
require_relative "../profiling/places"
require_relative "../support/clock"
require_relative "../worker/observing/queries"

module Rubylab
  module Suites
    # Finds where one side spends a test's time, and which queries it sends. Nothing that it finds decides a verdict.
    class Look
      # @rbs @launch: Toolchain::Launch
      # @rbs @code: TestCode
      # @rbs @changed_lines: ChangedLines
      # @rbs @changed_gems: Regexp
      # @rbs @places: Profiling::Places

      INSIDE = /\A(?:(?:block(?: \(\d+ levels\))?|rescue|ensure) in )+/ #: Regexp
      MAX_ROWS = 40
      MAX_BATCH = 64

      #: (Toolchain::Launch, ChangedLines, Survey) -> void
      def initialize(launch, changed_lines, survey)
        @launch = launch
        @changed_lines = changed_lines
        @code = survey.code
        @changed_gems = Regexp.union(survey.changed_gems.map { |folder| %r{/gems/#{Regexp.escape(folder)}[/-]} })
        @places = Profiling::Places.new(Definition::Benchmarks::Test.new("tests", {}, {}), launch)
      end

      # Samples the test at which the side waits for so many `seconds`. One run may take as long as the `limit`. A test
      # that is not `repeated` is looked at in its first run.
      #: (SideRun, seconds: Float, limit: Float, repeated: bool) -> json_object
      def at(side, seconds:, limit:, repeated:)
        side.run([0], limit) if repeated
        stacks = repeated ? sample(side, seconds, limit) : side.stacks([0], limit)
        queries = side.queries(limit).max_by(MAX_ROWS) { |row| row[:count] }
        samples = Hash.new(0)
        stacks.each { |stack, count| samples[frames_of(stack)] += count }
        { variant: @launch.name, total: samples.values.sum,
          samples: samples.max_by(MAX_ROWS, &:last).map { |frames, count| frames.merge(count:) },
          queries: queries.map { |row| row.slice(:sql, :count).merge(@places.record(row[:file], row[:line])) } }
      end

      private

      #: (SideRun, Float, Float) -> Hash[Worker::stack, Integer]
      def sample(side, seconds, limit)
        stacks = {} #: Hash[Worker::stack, Integer]
        deadline = Support::Clock.now + seconds
        runs = 1
        while (start = Support::Clock.now) < deadline
          stacks.merge!(side.stacks([*1..runs], runs * limit)) { |_, earlier, later| earlier + later }
          runs = [runs * 2, MAX_BATCH].min if Support::Clock.now - start < seconds / 8
        end
        stacks
      end

      # The innermost frame of the project's own code or of a gem that has changed, and the innermost one on a line
      # that the other side lacks. The time of any other library counts for the line that called it.
      #: (Worker::stack) -> json_object
      def frames_of(stack)
        own = stack.select { |file, *| file.match?(@changed_gems) || name_of(file)&.then { !@code.holds?(_1) } }
        changed = own.find { |file, line, _| @changed_lines.of(name_of(file).to_s).include?(line) }
        { spent_in: own.first&.then { |frame| record(frame) }, through: changed && record(changed) }
      end

      # Nil for a file that is not the project's.
      #: (String) -> String?
      def name_of(file)
        name = file.delete_prefix("#{@launch.checkouts.fetch(0).root}/")
        name unless name == file || "/#{name}".match?(%r{/(vendor|\.bundle)/.*#{Worker::Queries::LIBRARY}}o)
      end

      # A template's method has another name in each process.
      #: ([String, Integer, String]) -> json_object
      def record(frame)
        file, line, label = frame
        @places.record(file, line).merge(method: file.end_with?(".rb") ? label.sub(INSIDE, "") : "")
      end
    end
  end
end
