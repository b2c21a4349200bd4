# frozen_string_literal: true

require_relative "errors"
require_relative "text"

module Rubylab
  # Words for what went wrong in another process, pointing at the user's own line.
  module FailureReport
    INPUT_ERRORS = %w[SyntaxError LoadError Errno::ENOENT Errno::EISDIR Errno::EACCES].freeze #: Array[String]
    NOT_THE_USERS = %r{\A(<internal:|#{Regexp.escape(__dir__.to_s)}/)|/rubygems/core_ext/|/bundled_gems\.rb} #: Regexp

    # `chain` is an exception and its causes, as Worker::Probe.causes gives them.
    #: (String?, Array[untyped], Array[Source]) -> VariantFailure
    def self.raised(variant, chain, sources)
      VariantFailure.new(variant, "raised #{describe(chain, sources)}",
                         input: INPUT_ERRORS.include?(chain.first[:class]))
    end

    #: (Array[untyped], Array[Source]) -> String
    def self.describe(chain, sources)
      # RubyGems retries a failed require, so the same error is often its own cause.
      links = chain.map { |link| link_text(link, sources) }.uniq
      shorten(links.join("\n  caused by "))
    end

    # A crash report opens with its cause and then runs for hundreds of lines; other logs end with theirs.
    #: (String) -> String
    def self.log_gist(path)
      ending = File.binread(path, 1 << 20, [File.size(path) - (1 << 20), 0].max)
      lines = Text.printable(ending).lines.map(&:rstrip).reject(&:empty?)
      crash = lines.grep(/\[BUG\]/)
      shorten((crash.any? ? crash.first(2) : lines.last(12)).map { |line| "\n  #{line[0, 400]}" }.join)
    end

    #: (String) -> String
    def self.shorten(text) = text.gsub(%r{(?<![\w/.])#{Regexp.escape(Dir.pwd)}/}, "")

    #: (untyped, Array[Source]) -> String
    def self.link_text(link, sources)
      message = Text.printable(Text.utf8(link[:message]).gsub(/\e\[[\d;]*m/, ""))[0, 1500].to_s.rstrip
      return "SyntaxError: #{syntax_text(message, sources)}" if link[:class] == "SyntaxError"

      frames = link[:backtrace].map { |frame| Text.utf8(frame) }.grep_v(NOT_THE_USERS)
      own = frames.find { |frame| sources.any? { |source| frame.start_with?("#{source.file}:") } }
      "#{link[:class]}: #{message}#{place(own || frames.first, sources)}"
    end

    # The parser quotes the loop that we wrapped round the code. The user's own line says more.
    #: (String, Array[Source]) -> String
    def self.syntax_text(message, sources)
      return message unless message.match?(/__left|->\((result)?\) \{/)

      "#{message[/\^~* (.*)/, 1] || message[/syntax error.*/]}#{place(message, sources)}"
    end

    #: (String?, Array[Source]) -> String
    def self.place(frame, sources)
      file, line = frame&.match(/\A(.*?):(\d+)/)&.captures
      return "" unless file

      text = sources.select { _1.file == file }.filter_map { |source| source.line_text(line.to_i) }.first
      "\n    at #{file}:#{line}#{": #{Text.printable(text)}" if text}"
    end
    private_class_method :link_text, :syntax_text, :place
  end
end
