# frozen_string_literal: true

module Rubylab
  module Worker
    # A bare Ruby that forks workers for Processes::Parent. It is the first file on the command line, and only a fork
    # gets past its end. So each worker loads all the rest for itself, as if it had just been started.
    class Parent
      # @rbs @requests: IO
      # @rbs @replies: IO

      #: (IO, IO) -> void
      def initialize(requests, replies)
        @requests = requests
        @replies = replies
        # A fork goes on to use the same two descriptors.
        [requests, replies].each { |pipe| pipe.autoclose = false }
      end

      # Returns only in a fork.
      #: () -> void
      def serve
        reply({ env: ENV.to_hash, features: $LOADED_FEATURES.map(&:to_s), load_path: $LOAD_PATH.map(&:to_s) })
        until @requests.eof?
          name, argument = Marshal.load(@requests) # rubocop:disable Security/MarshalLoad -- from our own runner
          answer = __send__(name, argument)
          return if answer == :in_fork

          reply(answer)
        end
        exit!(0)
      end

      private

      #: (Object?) -> void
      def reply(value)
        @replies.syswrite(Marshal.dump(value))
      end

      # The runner keeps its ends of the pipes open until it has the answer.
      #: (birth) -> (Integer | :in_fork)
      def start(birth)
        pipes = [File.new(birth[:requests], "rb"), File.new(birth[:replies], "wb")]
        pid = fork
        pid ? Process.setpgid(pid, pid) : become(birth, pipes)
        pipes.each(&:close)
        pid.nil? ? :in_fork : pid
      end

      #: (birth, Array[File]) -> void
      def become(birth, pipes)
        Process.setpgid(0, 0)
        @requests.reopen(pipes.fetch(0))
        @replies.reopen(pipes.fetch(1))
        $stderr.reopen(birth[:log], "a").sync = true
        Dir.chdir(birth[:folder])
        ENV.replace(birth[:env])
        $LOAD_PATH.unshift(*birth[:load_path])
        Gem.clear_paths if defined?(Gem)
        touch(birth[:addresses])
      end

      #: (Array[Integer]) -> void
      def touch(addresses)
        byte = String.new
        File.open("/proc/self/mem", "rb") do |memory|
          addresses.each do |address|
            memory.sysseek(address)
            memory.sysread(1, byte)
          end
        end
      end

      # Nil while the worker still runs.
      #: (Integer) -> ending?
      def ending(pid)
        _, status = Process.wait2(pid, Process::WNOHANG)
        status && { exitstatus: status.exitstatus, termsig: status.termsig }
      end

      #: (Integer) -> nil
      def reap(pid)
        Process.wait(pid)
        nil
      rescue Errno::ECHILD
        nil
      end
    end
  end
end

Rubylab::Worker::Parent.new(IO.new(3, "rb"), IO.new(4, "wb")).serve
