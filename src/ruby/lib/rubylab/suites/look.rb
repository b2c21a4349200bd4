# frozen_string_literal: true

require "set"
require_relative "../definition/benchmarks/test"
require_relative "../profiling/places"
require_relative "../support/clock"
require_relative "../toolchain/sources/git"
require_relative "../worker/observing/queries"

module Rubylab
  module Suites
    # Finds where one side spends a test's time, and which queries it sends. Nothing that it finds decides a verdict.
    class Look
      # @rbs @launch: Toolchain::Launch
      # @rbs @other: Toolchain::Launch
      # @rbs @code: TestCode
      # @rbs @places: Profiling::Places
      # @rbs @changed_lines: Hash[String, Set[Integer]]

      HUNK = /^@@ \S+ \+(\d+)(?:,(\d+))? @@/ #: Regexp
      INSIDE = /\A(?:(?:block(?: \(\d+ levels\))?|rescue|ensure) in )+/ #: Regexp
      MAX_ROWS = 40
      MAX_BATCH = 64

      #: (Toolchain::Launch, Toolchain::Launch, TestCode) -> void
      def initialize(launch, other, code)
        @launch = launch
        @other = other
        @code = code
        @places = Profiling::Places.new(Definition::Benchmarks::Test.new("tests", {}, {}), launch)
        @changed_lines = {}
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

      # The innermost frame of the project's own code, and the innermost one on a line that the other side lacks. Where
      # the project has no part in it, the innermost frame of all.
      #: (Worker::stack) -> json_object
      def frames_of(stack)
        own = stack.select { |file, *| name_of(file)&.then { |name| !@code.holds?(name) } }
        changed = own.find { |file, line, _| changed_lines(name_of(file).to_s).include?(line) }
        spent = own.first || stack.find { |file, *| !file.start_with?("<internal:") }
        { spent_in: spent && record(spent), through: changed && record(changed) }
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

      #: (String) -> Set[Integer]
      def changed_lines(name)
        @changed_lines[name] ||= @launch.changed_files.include?(name) ? lines_added(name) : Set.new
      end

      #: (String) -> Set[Integer]
      def lines_added(name)
        theirs, ours = [@other, @launch].map { |launch| File.join(launch.checkouts.fetch(0).root, name) } #: [String, String]
        words = ["diff", "--no-index", "--no-ext-diff", "--no-color", "--unified=0", "--ignore-all-space", "--",
                 File.file?(theirs) ? theirs : File::NULL, ours]
        diff = Toolchain::Git.run("git cannot compare #{name}", words, chdir: File.dirname(ours), statuses: [0, 1])
        diff.b.scan(HUNK).flat_map { |first, count| Array.new(Integer(count || 1)) { Integer(first.to_s) + _1 } }.to_set
      end
    end
  end
end
