# frozen_string_literal: true

require "io/wait"
require_relative "../support/clock"
require_relative "../support/paths"
require_relative "../support/value"
require_relative "children"
require_relative "mapped_files"
require_relative "worker_process"

module Rubylab
  module Processes
    # A bare Ruby from which workers are forked. They share what is drawn by lot when a Ruby starts: where the
    # interpreter lies in memory, and the seed of its hash function. Worker::Parent is the other half.
    class Parent
      # @rbs @invocation: Invocation
      # @rbs @process: WorkerProcess
      # @rbs @lock: Thread::Mutex
      # @rbs @libraries: Array[String]?
      # @rbs @addresses: Array[Integer]
      # @rbs @env_is_ours: bool

      FILE = File.join(Support::Paths::WORKER, "parent.rb") #: String
      START_SECONDS = 60.0
      POLL_SECONDS = 0.002

      # How a worker ended. It stands in for Process::Status, which only the worker's own parent can have.
      class Ending < Support::Value
        attr_reader :exitstatus, :termsig #: Integer?
      end

      # How long it took to start, which each worker is spared.
      attr_reader :start_seconds #: Float

      # Does not wait, so that several can start at once.
      #: (Invocation) -> void
      def initialize(invocation)
        @invocation = invocation
        @lock = Thread::Mutex.new
        @process = WorkerProcess.new("parent", invocation.with(ruby: [*invocation.ruby, "-r#{FILE}"]))
        @libraries = nil
      end

      # Whether a fork would be what a Ruby that was started in that way is. If this one did not start, neither will
      # that, and its failure then tells the user why.
      #: (Invocation) -> bool
      def can_become?(invocation)
        libraries = @lock.synchronize { @libraries ||= await_start }
        return false unless @env_is_ours

        # Our own hook in RubyGems' start does nothing that a worker does not do again.
        folders = (invocation.load_path - [Support::Paths::HOOKS]).map { File.expand_path(_1, invocation.folder) }
        own = folders.flat_map { |folder| Dir.glob("*", base: folder) }
        own.none? { |name| libraries.include?(library_name(name)) }
      end

      # The worker gets the two pipes as its descriptors 3 and 4. Nil if this process has been killed.
      #: (Invocation, IO, IO, File) -> Integer?
      def start(invocation, requests, replies, log)
        birth = { requests: path_of(requests), replies: path_of(replies), log: log.path, folder: invocation.folder,
                  env: invocation.env.compact, load_path: invocation.load_path,
                  addresses: @addresses } #: Worker::birth
        pid = ask(:start, birth)
        Children.adopt(pid) unless pid == :gone
      end

      # As Children.wait.
      #: (Integer, Float) -> Ending?
      def wait(pid, seconds)
        deadline = Support::Clock.now + seconds
        sleep(POLL_SECONDS) until (ending = ask(:ending, pid)) || Support::Clock.now > deadline
        ending == :gone ? Ending.new(exitstatus: nil, termsig: Signal.list["KILL"]) : ending && Ending.new(**ending)
      end

      # As Children.stop.
      #: (Integer) -> void
      def stop(pid)
        Children.signal(pid, "KILL")
        ask(:reap, pid)
      ensure
        Children.disown(pid)
      end

      #: () -> void
      def close = @process.stop

      private

      # Returns the names of the libraries that Ruby has loaded by itself, such as "rubygems".
      #: () -> Array[String]
      def await_start
        @env_is_ours = false
        greeting = @process.replies.wait_readable(START_SECONDS) && read #: Worker::greeting | :gone | nil
        return [] unless greeting.is_a?(Hash)

        @start_seconds = Support::Clock.now - @process.started_at
        @addresses = MappedFiles.addresses(@process.pid)
        # A script that wraps the interpreter may set variables from those that each side has for itself.
        @env_is_ours = bytes_of(greeting[:env]) == bytes_of(@invocation.env)
        folders = greeting[:load_path].map { |folder| "#{folder}/" }.sort_by(&:size).reverse
        greeting[:features].map do |path|
          library_name(path.delete_prefix(folders.find { |folder| path.start_with?(folder) }.to_s))
        end
      end

      #: (env) -> Array[String]
      def bytes_of(env) = env.map { |name, value| [name.b, value.to_s.b].join("=") }.sort

      #: (String) -> String
      def library_name(path) = path.b[%r{\A[^/.]*}n].to_s

      #: (IO) -> String
      def path_of(pipe) = "/proc/#{Process.pid}/fd/#{pipe.fileno}"

      # An interrupt waits for the answer, which the next request would otherwise take for its own.
      #: (Symbol, Object) -> untyped
      def ask(request, argument)
        Thread.handle_interrupt(Object => :never) do
          @lock.synchronize do
            @process.requests.write(Marshal.dump([request, argument]))
            read
          end
        end
      rescue Errno::EPIPE
        :gone
      end

      #: () -> untyped
      def read
        Marshal.load(@process.replies) # rubocop:disable Security/MarshalLoad -- from our own process
      rescue EOFError
        :gone
      end
    end
  end
end
