# frozen_string_literal: true

require "fileutils"
require "json"
require "zlib"
require_relative "../errors"
require_relative "../version"
require_relative "whole_file"

module Rubylab
  # The result file: writing it, scrubbing it, and reading a study back out of it.
  module Storage
    # The result on disk: one JSON document with a record to a line (docs/result-file.md). Each append rewrites only the
    # closing line, so the file is whole between rounds, and a write that is cut short costs only its own record.
    class ResultFile
      # @rbs @end: Integer
      # @rbs @file: File
      # @rbs @separator: String

      VERSION = 2
      OPENING = ',"records":['
      GZIP_MAGIC = "\x1f\x8b".b.freeze #: String
      CLOSING = "]}\n"
      NO_ROOM = [Errno::ENOSPC, Errno::EDQUOT, Errno::EFBIG].freeze #: Array[singleton(SystemCallError)]

      attr_reader :path #: String

      # Yields each whole record with the offset of its end, and returns the header.
      #: (String) ?{ (json_object, Integer) -> void } -> json_object
      def self.read(path)
        gzip = File.binread(path, 2) == GZIP_MAGIC
        io = gzip ? Zlib::GzipReader.open(path) : File.new(path, "r:UTF-8")
        header = parse_header(path, io.gets.to_s)
        while block_given? && (record = parse(io.gets.to_s.delete_prefix(",")))
          yield record, io.pos
        end
        header
      ensure
        io&.close
      end

      #: (String, String) -> json_object
      def self.parse_header(path, line)
        header = parse("#{line.scrub.chomp}]}\n")
        is_result = header.is_a?(Hash) && header[:format] == RESULT_FORMAT
        raise Error, "#{path} is not a result as rubylab wrote it" unless header && is_result
        raise Error, "#{path} was written by a newer rubylab; upgrade to use it" if header[:version] > VERSION

        header
      end

      #: (String) -> json_object?
      def self.parse(line)
        JSON.parse(line.dup.force_encoding(Encoding::UTF_8), symbolize_names: true) if line.end_with?("\n")
      rescue JSON::ParserError
        nil
      end
      private_class_method :parse_header, :parse

      #: (String, json_object, overwrite: bool) -> ResultFile
      def self.create(path, header, overwrite:)
        FileUtils.mkdir_p(File.dirname(path))
        opening = "#{JSON.generate({ format: RESULT_FORMAT, version: VERSION, **header }).chop}#{OPENING}\n"
        return replace(path, opening) if overwrite && File.file?(path)

        new(path, File::CREAT | (overwrite ? 0 : File::EXCL)).tap { |file| file.start_with(opening) }
      rescue Errno::EEXIST
        raise Error, already_exists(path)
      rescue *NO_ROOM => e
        raise Error, "cannot write #{path}: #{e.message[/[^@]*/].to_s.strip}. Make room, then run it again"
      end

      # The earlier result stays until the new one has its header. Opening it shows that no run is still writing it.
      #: (String, String) -> ResultFile
      def self.replace(path, opening)
        earlier = new(path, 0)
        WholeFile.write(path) { |partial| File.write(partial, opening + CLOSING) }
        reopen(path)
      ensure
        earlier&.close
      end
      private_class_method :replace

      #: (String) -> ResultFile
      def self.reopen(path)
        new(path, 0).tap(&:find_end)
      end

      #: (String) -> String
      def self.already_exists(path)
        "#{path} already exists; choose another name, or give --resume or --overwrite"
      end

      #: (String, Integer) -> void
      def initialize(path, flags)
        @path = path
        @file = File.new(path, File::WRONLY | flags)
        @end = 0
        @separator = ""
        return if @file.flock(File::LOCK_EX | File::LOCK_NB)

        close
        raise Error, "another run is writing #{path}"
      end

      # Half a header would be in the way of the next run, so it is not left behind.
      #: (String) -> void
      def start_with(opening)
        @file.truncate(0)
        write(opening)
      rescue *NO_ROOM
        File.unlink(path)
        raise
      end

      # Drops a record that was cut short.
      #: () -> void
      def find_end
        @end = File.foreach(path, mode: "rb").first.to_s.bytesize
        ResultFile.read(path) do |_, offset|
          @end = offset
          @separator = ","
        end
        seal
      end

      #: (json_object) -> void
      def append(record)
        write("#{@separator}#{JSON.generate(record)}\n")
        @separator = ","
      end

      #: () -> void
      def close = @file.close

      private

      #: (String) -> void
      def write(line)
        bytes = (line + CLOSING).b
        done = 0
        done += @file.pwrite(bytes.byteslice(done..).to_s, @end + done) while done < bytes.bytesize
        @end += line.bytesize
      rescue *NO_ROOM => e
        raise if @end.zero?

        seal
        cause = e.message[/[^@]*/].to_s.strip
        raise Error, "cannot write #{path}: #{cause}. Its finished rounds are kept; make room, then resume"
      end

      # Needs no new space: the closing line stood here before.
      #: () -> void
      def seal
        @file.pwrite(CLOSING, @end)
        @file.truncate(@end + CLOSING.bytesize)
      end
    end
  end
end
