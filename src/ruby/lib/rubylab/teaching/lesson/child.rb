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

      SIGNALS = {
        "SEGV" => "A segmentation fault means that the process touched memory which is not its own. That happens " \
                  "when a plain number is taken for a VALUE, a pointer runs past its bytes, or recursion never ends.",
        "BUS" => "SIGBUS means that the process used an address behind which there is no memory.",
        "FPE" => "SIGFPE means that C divided an integer by zero, which raises no exception there.",
        "ILL" => "SIGILL means that the process reached code which the compiler had found could never work, such " \
                 "as a division by zero or the end of a function that returns nothing.",
        "ABRT" => "SIGABRT means that the process stopped itself, as Ruby and malloc do on finding memory damaged.",
        "KILL" => "SIGKILL means that the system ended the process, most often for taking too much memory."
      }.freeze #: Hash[String, String]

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
        report = status&.success? ? @errors : [ending.delete_suffix(":"), meaning_of_signal.to_s]
        [short_output, *report].reject(&:empty?).join("\n")
      end

      private

      # An older Ruby reports a segmentation fault, and then ends itself with SIGABRT.
      #: () -> String?
      def meaning_of_signal
        name = Notes::ProcessWords.ending_fields(status)[:signal]
        name && SIGNALS[log.include?("[BUG] Segmentation fault") ? "SEGV" : name]
      end
    end
  end
end
