# frozen_string_literal: true

require "json"
require "tempfile"
require_relative "../errors"
require_relative "../processes/children"
require_relative "../text"

module Rubylab
  module Notebook
    # A running `rubylab serve`. Python takes a second or two to import its libraries, so one process answers all of
    # our questions. It uses no CPU time between them, and ends with us.
    class AnalysisProcess
      # @rbs @requests: IO
      # @rbs @replies: IO
      # @rbs @log: File
      # @rbs @pid: Integer
      # @rbs @ready: bool

      # It starts by importing what the `commands` need.
      #: (Array[String], env, Array[String]) -> void
      def initialize(program, env, commands)
        @ready = false
        @log = Tempfile.create("rubylab-python")
        File.unlink(@log.path)
        python_reads, requests = IO.pipe
        replies, python_writes = IO.pipe(Encoding::UTF_8)
        @requests = requests
        @replies = replies
        streams = { in: python_reads, out: python_writes, err: @log } #: Hash[Symbol | Integer, Object]
        @pid = Processes::Children.start(ENV.to_h.merge(env), [*program, "serve", *commands], streams)
      ensure
        [python_reads, python_writes].compact.each(&:close)
      end

      #: () -> void
      def await
        read unless @ready
        @ready = true
      end

      # What the command would give for these arguments, in our working folder.
      #: (Array[String]) -> reply
      def ask(arguments)
        await
        @requests.puts(JSON.generate({ folder: hex(Dir.pwd), arguments: arguments.map { |word| hex(word) } }))
        JSON.parse(read, symbolize_names: true)
      rescue Errno::EPIPE
        raise death
      end

      #: () -> void
      def stop
        Processes::Children.stop(@pid)
        [@requests, @replies, @log].each(&:close)
      end

      private

      # A path need not be UTF-8, which JSON is.
      #: (String) -> String
      def hex(text) = text.unpack1("H*").to_s

      #: () -> String
      def read = @replies.gets || raise(death)

      #: () -> Error
      def death
        @log.rewind
        Error.new("rubylab's Python package has stopped: #{Text.printable(@log.read.lines.last).strip}")
      end
    end
  end
end
