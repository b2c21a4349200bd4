# frozen_string_literal: true

require_relative "../../definition/variant"
require_relative "../../notebook/progress_bar"
require_relative "../../notes/process_words"
require_relative "../../processes/children"
require_relative "../../processes/failure_report"
require_relative "../../support/paths"
require_relative "../../text"
require_relative "../../toolchain/launches"

module Rubylab
  module Lesson
    # A few lines of Ruby that have run in a process of their own, where a crash or an old gem cannot hurt the kernel.
    class Child
      # @rbs @errors: Array[String]

      SECONDS = 60.0
      SHOWN_LINES = 60
      SHOWN_CHARACTERS = 6000
      UNBUFFERED = File.join(Support::Paths::CELL_EXTENSION, "unbuffered.rb") #: String

      attr_reader :output #: String
      # All that it wrote to standard error.
      attr_reader :log #: String
      # It has none if it was stopped for taking too long.
      attr_reader :status #: Process::Status?

      # Yields the launch for a variant's options, such as `ruby:` and `gems:`.
      #: [Outcome] (options) { (Toolchain::Launch) -> Outcome } -> Outcome
      def self.launch(options)
        variant = Definition::Variant.new("child", options)
        Toolchain::Launches.new.open([variant], Notebook::ProgressBar.for_installs) { |launches| yield launches.fetch(0) }
      end

      # `arguments` go to `ruby`, and `limits` to Process.spawn.
      #: (Toolchain::Launch, Array[String], ?seconds: Float, ?limits: Hash[Symbol, Object]) -> void
      def initialize(launch, arguments, seconds: SECONDS, limits: {})
        process = launch.outside_process({}, prove: false)
        process.start(["ruby", "-r#{UNBUFFERED}", *arguments], limits: { rlimit_core: 0, **limits })
        @status = Processes::Children.wait(process.pid, seconds)
        @output = Text.printable(File.binread(process.stdout))
        @log = Text.printable(File.binread(process.stderr))
        @errors = Processes::FailureReport.log_excerpt(process.stderr)
      ensure
        process&.stop
      end

      #: () -> bool
      def crashed? = status&.signaled? || false

      # The start of the output, which an endless loop can make very long.
      #: () -> String
      def short_output
        shown = output.lines.first(SHOWN_LINES).join[0, SHOWN_CHARACTERS].to_s
        shown == output ? shown.chomp : "#{shown.chomp}\n... and #{output.size - shown.size} more characters"
      end

      #: () -> String
      def inspect
        ending = "The process #{Notes::ProcessWords.ending(status)}:"
        ending = Notes::ProcessWords.with_log(ending, @errors) || ending
        [short_output, *(status&.success? ? @errors : ending.delete_suffix(":"))].reject(&:empty?).join("\n")
      end
    end
  end
end
