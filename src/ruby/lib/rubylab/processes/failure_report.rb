# frozen_string_literal: true

require_relative "../notes/failures"
require_relative "../notes/scripts"
require_relative "../support/paths"
require_relative "../text"
require_relative "variant_failure"

module Rubylab
  module Processes
    # What went wrong in another process, pointing at the user's own line.
    module FailureReport
      INPUT_ERRORS = %w[SyntaxError LoadError Errno::ENOENT Errno::EISDIR Errno::EACCES].freeze #: Array[String]
      ABOUT_CODE = %w[SyntaxError LoadError ZeroDivisionError SystemStackError].freeze #: Array[String]
      # The openings of Ruby's own messages that name only a method, a constant or a class.
      RUBYS_OWN_WORDS = /\A(undefined\ (local\ variable\ or\ )?method\ [`']\S+'(\ for\ (nil|an\ instance\ of\ [\w:]+))?|
                         uninitialized\ constant\ [\w:]+|wrong\ number\ of\ arguments\ \([\w ,.+]+\)|
                         no\ implicit\ conversion\ of\ [\w:]+\ into\ [\w:]+|No\ such\ file\ or\ directory)/x #: Regexp
      LIBRARY_FRAME = %r{\A<internal:|\A#{Regexp.escape(Support::Paths::LIB)}/rubylab/|/rubygems/core_ext/|
                         /bundled_gems\.rb}x #: Regexp
      # A line of a backtrace as Ruby, Rake or Rails prints it, which has nothing after the method's name.
      BACKTRACE_LINE = /\A\s*(\d+: )?(from )?\S.*:\d+:in [`'][^']*'\z|\A\s*\.\.\. \d+ levels\.\.\.\z/ #: Regexp
      # An error that ended a process, as Ruby prints it.
      UNCAUGHT_ERROR = /:\d+:in [`'][^']*': / #: Regexp
      # The top of a variant's copy of a checkout (Toolchain::Scratch), from the folder that holds all copies.
      COPY = %r{/\h{8}/tree\d/_/_/[\w.-]+/} #: Regexp
      LOG_TAIL_BYTES = 1 << 20
      LOG_LINES = 12
      CRASH_LINES = 2
      MAX_LINE_LENGTH = 400
      MAX_MESSAGE_LENGTH = 1500

      # `chain` is an exception and its causes. `variables` were withheld from the code, which asked for them.
      #: (String, Array[Worker::cause], Array[Definition::Source], Array[String]) -> VariantFailure
      def self.raised(variant, chain, sources, variables)
        error = chain.fetch(0)[:class]
        hint = variables.any? ? "\n  It #{Notes::Scripts.variable_withheld(variables:).message}" : ""
        publishable = chain.map { |cause| cause.merge(message: publishable_message(cause, sources)) } #: untyped
        note = Notes::Failures.raised(error:, details: describe(publishable, sources) + hint,
                                      in_full: describe(chain, sources) + hint)
        VariantFailure.new(variant, note, bad_input: INPUT_ERRORS.include?(error.to_s))
      end

      #: (Array[Worker::cause], Array[Definition::Source]) -> String
      def self.describe(chain, sources)
        # RubyGems retries a failed require, so the same error is often its own cause.
        causes = chain.map { |cause| cause_text(cause, sources) }.uniq
        shorten(causes.join("\n  caused by "))
      end

      # A message may quote the user's data. It is kept where it speaks only of code, or stands in the code as it is.
      #: (Worker::cause, Array[Definition::Source]) -> String
      def self.publishable_message(cause, sources)
        message = Text.utf8(cause[:message])
        return message if ABOUT_CODE.include?(cause[:class].to_s)

        file = cause[:backtrace].first.to_s.b[/\A(.*?\.rb):\d+/n, 1]
        texts = sources.map(&:text) + (file && File.file?(file) ? [File.binread(file)] : [])
        texts.any? { |text| text.b.include?(message.b) } ? message : message[RUBYS_OWN_WORDS].to_s
      end

      # A crash report opens with its cause and then runs for hundreds of lines; other logs end with theirs.
      #: (String) -> Array[String]
      def self.log_excerpt(path)
        tail = File.binread(path, LOG_TAIL_BYTES, [File.size(path) - LOG_TAIL_BYTES, 0].max)
        lines = Text.printable(Text.utf8(tail).tr("\t", " ")).lines.map(&:rstrip).reject(&:empty?)
        crash = lines.grep(/\[BUG\]/)
        chosen = crash.any? ? crash.first(CRASH_LINES) : last_words(lines)
        chosen.map { |line| shorten(line)[0, MAX_LINE_LENGTH].to_s }
      end

      # An error's message stands above its backtrace, which may be far longer than the excerpt.
      #: (Array[String]) -> Array[String]
      def self.last_words(lines)
        words = lines.reject { |line| line.size < MAX_MESSAGE_LENGTH && line.match?(BACKTRACE_LINE) }
        error = words.rindex { |line| line.match?(UNCAUGHT_ERROR) }
        error && error < words.size - LOG_LINES ? words.drop(error).first(LOG_LINES) : words.last(LOG_LINES)
      end

      # Makes paths relative to the working folder, or to the top of a variant's copy.
      #: (String) -> String
      def self.shorten(text)
        copies = Support::Paths.copies
        copies = File.realpath(copies) if File.directory?(copies)
        text.gsub(/#{Regexp.escape(copies)}#{COPY}/, "").gsub(%r{(?<![\w/.])#{Regexp.escape(Dir.pwd)}/}, "")
      end

      #: (Worker::cause, Array[Definition::Source]) -> String
      def self.cause_text(cause, sources)
        uncoloured = Text.utf8(cause[:message]).gsub(/\e\[[\d;]*m/, "")
        message = Text.printable(uncoloured)[0, MAX_MESSAGE_LENGTH].to_s.rstrip
        return "SyntaxError: #{syntax_text(message, sources)}" if cause[:class] == "SyntaxError"

        frames = cause[:backtrace].map { |frame| Text.utf8(frame) }.grep_v(LIBRARY_FRAME)
        in_study = frames.find { |frame| sources.any? { |source| frame.start_with?("#{source.file}:") } }
        "#{cause[:class]}#{": " unless message.empty?}#{message}#{place(in_study || frames.first, sources)}"
      end

      # The parser quotes the loop that we wrapped round the code. The user's own line says more.
      #: (String, Array[Definition::Source]) -> String
      def self.syntax_text(message, sources)
        return message unless message.match?(/__left|->\((result)?\) \{/)

        "#{message[/\^~* (.*)/, 1] || message[/syntax error.*/]}#{place(message, sources)}"
      end

      #: (String?, Array[Definition::Source]) -> String
      def self.place(frame, sources)
        file, line = frame&.match(/\A(.*?):(\d+)/)&.captures
        return "" unless file

        in_file = sources.select { |source| source.file == file }
        text = in_file.filter_map { |source| source.line_text(line.to_i) }.first
        "\n    at #{file}:#{line}#{": #{Text.printable(text)}" if text}"
      end
      private_class_method :publishable_message, :last_words, :cause_text, :syntax_text, :place
    end
  end
end
