# frozen_string_literal: true

require_relative "../meters/outside_process"
require_relative "../progress"
require_relative "../toolchain/launch"
require_relative "../variant"

module Rubylab
  module Lesson
    # A few lines of Ruby that have run in a process of their own, where a crash or an old gem cannot hurt the kernel.
    class Child
      SECONDS = 60

      attr_reader :output #: String
      attr_reader :status #: untyped

      #: (String, Hash[Symbol, untyped]) -> void
      def initialize(code, options)
        launch = Toolchain::Launch.all([Variant.new("child", options)], Progress.new).fetch(0)
        process = Meters::OutsideProcess.new(launch, {}, prove: false)
        process.start(["ruby", "-e", "Process.setrlimit(:CORE, 0); $stdout.sync = true; #{code}"])
        @status = Children.wait(process.pid, SECONDS) or raise Error, "the child was not done in #{SECONDS} s"
        @output = Text.printable(File.binread(process.stdout))
        @errors = FailureReport.log_gist(process.stderr) #: String
      ensure
        process&.stop
      end

      #: () -> bool
      def crashed? = status.signaled?

      #: () -> String
      def inspect = status.success? ? output.chomp : "#{output}The process #{Children.describe(status)}:#{@errors}"
    end
  end
end
