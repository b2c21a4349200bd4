# frozen_string_literal: true

require "socket"
require "tempfile"
require_relative "../errors"
require_relative "../processes/children"
require_relative "../processes/link"
require_relative "../text"

module Rubylab
  module Notebook
    # The Python package, started by us. It takes a second or two to import its libraries, so one process answers all
    # of our questions. It uses no CPU time between them, and ends with us.
    class PythonProcess
      # @rbs @log: File
      # @rbs @pid: Integer

      DESCRIPTOR = 3
      CLEANING_SECONDS = 10.0

      attr_reader :link #: Processes::Link

      #: (String) -> void
      def initialize(command)
        @log = Tempfile.create("rubylab-python")
        File.unlink(@log.path)
        ours, theirs = UNIXSocket.pair
        env = ENV.to_h.merge("PYTHONUTF8" => "1", Processes::Link::VARIABLE => DESCRIPTOR.to_s)
        @pid = Processes::Children.start(env, [command, "serve"], { DESCRIPTOR => theirs, out: @log, err: @log })
        @link = Processes::Link.new(ours)
      rescue SystemCallError => e
        raise Error, "cannot start #{command}: #{e.message}"
      ensure
        theirs&.close
      end

      #: () -> String
      def last_words
        @log.rewind
        Text.printable(@log.read.lines.last).strip
      end

      # A search has a Ruby of its own, which needs a moment to remove its copies.
      #: () -> void
      def stop
        Processes::Children.signal(@pid, "TERM")
        Processes::Children.wait(@pid, CLEANING_SECONDS)
        Processes::Children.stop(@pid)
        [link, @log].each(&:close)
      end
    end
  end
end
