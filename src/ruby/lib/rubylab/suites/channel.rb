# frozen_string_literal: true

require "fileutils"
require "io/wait"
require "tmpdir"
require_relative "../support/clock"
require_relative "../worker/suites/session"

module Rubylab
  module Suites
    # One run of a test command, and the two named pipes through which its processes speak.
    class Channel
      # @rbs @folder: String
      # @rbs @requests: File
      # @rbs @replies: File

      POLL_SECONDS = 0.02
      # Rails is not to start workers or to keep a process for later.
      VARIABLES = { "PARALLEL_WORKERS" => "1", "DISABLE_SPRING" => "1" }.freeze #: env

      attr_reader :process #: Processes::OutsideProcess
      # Nil until the command has ended.
      attr_reader :status #: Process::Status?

      #: (Toolchain::Launch, prove: bool) -> void
      def initialize(launch, prove:)
        @folder = Dir.mktmpdir("rubylab")
        @requests = pipe("requests")
        @replies = pipe("replies")
        @process = launch.outside_process(variables(launch.env), prove:)
        @status = nil
      end

      # Before the start: has each test say which of these lines it ran.
      #: (Hash[String, Array[Integer]]) -> void
      def watch(lines) = lines.empty? || File.binwrite(File.join(@folder, "lines"), Marshal.dump(lines))

      #: (untyped) -> void
      def tell(message) = @requests.write(Marshal.dump(message))

      # The next message. It is nil once the command has ended, and :late after so many seconds. A block is called
      # `every` so many seconds meanwhile.
      #: (Float, ?every: Float) ?{ () -> void } -> untyped
      def listen(seconds, every: POLL_SECONDS)
        deadline = Support::Clock.now + seconds
        until @replies.wait_readable(status ? 0 : every)
          return if status
          return :late if Support::Clock.now > deadline

          @status = Process.wait2(process.pid, Process::WNOHANG)&.last
          yield if block_given?
        end
        Marshal.load(@replies) # rubocop:disable Security/MarshalLoad -- from our own hook
      end

      #: () -> void
      def close
        process.stop
        [@requests, @replies].each(&:close)
        FileUtils.rm_rf(@folder)
      end

      private

      # It is open for both directions, so that it outlives each process at its other end.
      #: (String) -> File
      def pipe(name)
        File.mkfifo(File.join(@folder, name))
        File.new(File.join(@folder, name), "r+b").tap { |file| file.sync = true }
      end

      # The bundle's executables may be in a folder that only we know of.
      #: (env) -> env
      def variables(env)
        homes = env.values_at("GEM_HOME", "GEM_PATH").compact.flat_map { |path| path.split(File::PATH_SEPARATOR) }
        path = [env["PATH"], *homes.map { |home| File.join(home, "bin") }].join(File::PATH_SEPARATOR)
        VARIABLES.merge("PATH" => path, "RUBYOPT" => "#{env["RUBYOPT"]} -rrubylab_suite",
                        Worker::Suites::Session::VARIABLE => @folder)
      end
    end
  end
end
