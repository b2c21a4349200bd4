# frozen_string_literal: true

module Rubylab
  module Processes
    # Starts processes so that none outlives the runner. Each gets a process group of its own, and a small shell
    # watches a pipe from us: when the pipe closes, even after `kill -9`, it kills the groups that were still open.
    module Children
      WATCHDOG = 'while read -r line; do open=$line; done; for group in $open; do kill -s KILL -- "-$group"; done'
      LOCK = Mutex.new #: Mutex
      GROUPS = [] #: Array[Integer] # rubocop:disable Style/MutableConstant

      # The child gets exactly `env`. An Array is run as it is, and a String by the shell.
      # `options` are those of Process.spawn.
      #: (env, command, Hash[Symbol | Integer, Object]) -> Integer
      def self.start(env, command, options)
        argv = command.is_a?(String) ? [command] : [[command.first, command.first], *command.drop(1)] #: Array[String | [String?, String?]]
        adopt(Process.spawn(env, *argv, in: File::NULL, pgroup: true, unsetenv_others: true, **options)) # steep:ignore
      end

      # Watches over the group that this process leads, until it is disowned.
      #: (Integer) -> Integer
      def self.adopt(pid)
        track { GROUPS << pid }
        pid
      end

      #: (Integer) -> void
      def self.disown(pid) = track { GROUPS.delete(pid) }

      # Kills whatever is left of the group, and reaps its leader.
      #: (Integer) -> Process::Status?
      def self.stop(pid)
        signal(pid, "KILL")
        Process.wait2(pid)&.last
      rescue Errno::ECHILD
        nil
      ensure
        disown(pid)
      end

      # Waits for the leader to exit by itself, and gives nil if it has not after `seconds`.
      #: (Integer, Float?) -> Process::Status?
      def self.wait(pid, seconds)
        waiter = Process.detach(pid)
        waiter.value if waiter.join(seconds)
      end

      #: (Integer, String) -> void
      def self.signal(pid, name)
        Process.kill(name, -pid)
      rescue Errno::ESRCH, Errno::EPERM
        nil
      end

      #: () { () -> void } -> void
      def self.track
        LOCK.synchronize do
          yield
          (@watchdog ||= start_watchdog).puts(GROUPS.join(" "))
        rescue Errno::EPIPE
          (@watchdog = start_watchdog).puts(GROUPS.join(" "))
        end
      end

      #: () -> IO
      def self.start_watchdog
        reader, writer = IO.pipe
        Process.detach(Process.spawn("/bin/sh", "-c", WATCHDOG, in: reader, out: File::NULL, err: File::NULL,
                                                                pgroup: true))
        reader.close
        writer
      end
      private_class_method :track, :start_watchdog
    end
  end
end
