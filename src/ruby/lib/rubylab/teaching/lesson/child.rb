# frozen_string_literal: true

require_relative "../../definition/variant"
require_relative "../../errors"
require_relative "../../notes/process_words"
require_relative "../../processes/children"
require_relative "../../processes/failure_report"
require_relative "../../support/progress"
require_relative "../../text"
require_relative "../../toolchain/launch"

module Rubylab
  module Lesson
    # A few lines of Ruby that have run in a process of their own, where a crash or an old gem cannot hurt the kernel.
    class Child
      # @rbs @errors: Array[String]

      SECONDS = 60.0

      attr_reader :output #: String
      attr_reader :status #: Process::Status

      #: (String, options) -> void
      def initialize(code, options)
        Toolchain::Launch.open([Definition::Variant.new("child", options)], Support::Progress.new) do |launches|
          run(launches.fetch(0), code)
        end
      end

      #: () -> bool
      def crashed? = status.signaled?

      #: () -> String
      def inspect
        return output.chomp if status.success?

        "#{output}The process #{Notes::ProcessWords.ending(status)}:#{Notes::ProcessWords.quote(@errors)}"
      end

      private

      #: (Toolchain::Launch, String) -> void
      def run(launch, code)
        process = launch.outside_process({}, prove: false)
        process.start(["ruby", "-e", "Process.setrlimit(:CORE, 0); $stdout.sync = true; #{code}"])
        status = Processes::Children.wait(process.pid, SECONDS)
        raise Error, "the child was not done in #{SECONDS.round} s" unless status

        @status = status
        @output = Text.printable(File.binread(process.stdout))
        @errors = Processes::FailureReport.log_excerpt(process.stderr)
      ensure
        process&.stop
      end
    end
  end
end
