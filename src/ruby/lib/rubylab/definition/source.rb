# frozen_string_literal: true

require_relative "../support/paths"

module Rubylab
  module Definition
    # A piece of the user's code, and where they wrote it, so that an error in a worker points at their own line.
    class Source
      MAX_REPEATABLE_LENGTH = 200
      # A line break, a comment, a heredoc, a jump, or a Regexp's `o` flag.
      NOT_REPEATABLE = /[\n#]|<<[~-]?["'A-Z]|\b(next|break|redo|return)\b|\bo\b/ #: Regexp

      attr_reader :text #: String
      attr_reader :file #: String
      attr_reader :line #: Integer

      # The user's file from which we were called. It is nil in a notebook.
      #: () -> String?
      def self.calling_file
        paths = Array(caller_locations).filter_map { |frame| frame.absolute_path || frame.path }
        path = paths.find { |file| !file.start_with?(Support::Paths::LIB) }
        File.realpath(path) if path && File.file?(path)
      end

      # Of code whose place is known.
      #: (Worker::source) -> Source
      def self.of(given) = new(given[:text], "", place: [given[:file], given[:line]])

      # `label` stands for the file where there is none, as in a notebook, or where the text was put together.
      #: (String, String, ?place: [String, Integer]?) -> void
      def initialize(text, label, place: nil)
        @text = text.dup.force_encoding(text.encoding == Encoding::BINARY ? Encoding::UTF_8 : text.encoding)
        @file, @line = place || locate || ["(#{label})", 1]
      end

      #: () -> Worker::source
      def to_h = { text: text, file: file, line: line }

      # The same source, with its text and its file's path passed through the block.
      #: () { (String) -> String } -> Source
      def moved = dup.tap { |copy| copy.place(yield(text), yield(file)) }

      # Short, on one line, and free of anything that would change its meaning when it is repeated.
      #: () -> bool
      def repeatable? = text.size < MAX_REPEATABLE_LENGTH && !text.strip.match?(NOT_REPEATABLE)

      #: (Integer) -> String?
      def line_text(number) = number >= line ? text.lines[number - line]&.strip : nil

      protected

      #: (String, String) -> void
      def place(text, file)
        @text = text
        @file = file
      end

      private

      #: () -> [String, Integer]?
      def locate
        call = Array(caller_locations).find do |frame|
          !frame.absolute_path.to_s.start_with?(Support::Paths::LIB) && frame.absolute_path
        end
        path = call&.absolute_path
        return unless call && path && File.file?(path)

        start = search(File.read(path, encoding: Encoding::UTF_8).scrub.lines, call.lineno - 1)
        [path, start + 1] if start
      end

      # The place nearest to the call where the file holds these lines, looking below it first.
      #: (Array[String], Integer) -> Integer?
      def search(lines, from)
        wanted = text.scrub.lines.map(&:strip)
        return if wanted.all?(&:empty?)

        [*from...lines.size, *(from - 1).downto(0)].find do |start|
          wanted.each_with_index.all? { |part, offset| lines[start + offset]&.include?(part) }
        end
      end
    end
  end
end
