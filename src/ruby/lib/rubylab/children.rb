# frozen_string_literal: true

module Rubylab
  # Starts processes so that none outlives the runner. Each gets a process group of its own, and a small shell
  # watches a pipe from us: when the pipe closes, even after `kill -9`, it kills the groups that were still open.
  module Children
    GUARDIAN = 'while read -r line; do open=$line; done; for group in $open; do kill -s KILL -- "-$group"; done'
    LOCK = Mutex.new #: Mutex
    GROUPS = [] #: Array[Integer] # rubocop:disable Style/MutableConstant

    # The child gets exactly `env`. An Array is run as it is, and a String by the shell.
    #: (Hash[String, String?], Array[String] | String, **untyped) -> Integer
    def self.start(env, command, **options)
      argv = command.is_a?(String) ? [command] : [[command.first, command.first], *command.drop(1)] #: untyped
      pid = Process.spawn(env, *argv, in: File::NULL, pgroup: true, unsetenv_others: true, **options)
      track { GROUPS << pid }
      pid
    end

    # Kills whatever is left of the group, and reaps its leader.
    #: (Integer) -> Process::Status?
    def self.stop(pid)
      signal(pid, "KILL")
      Process.wait2(pid)&.last
    rescue Errno::ECHILD
      nil
    ensure
      track { GROUPS.delete(pid) }
    end

    # Waits for the leader to exit by itself, and gives nil if it has not after `seconds`.
    #: (Integer, untyped) -> untyped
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

    #: (untyped) -> String
    def self.describe(status)
      return "was killed by SIG#{Signal.signame(status.termsig)}" if status&.signaled?

      "exited with status #{status&.exitstatus}"
    end

    #: () { () -> void } -> void
    def self.track
      LOCK.synchronize do
        yield
        (@guardian ||= start_guardian).puts(GROUPS.join(" "))
      rescue Errno::EPIPE
        @guardian = start_guardian.tap { |pipe| pipe.puts(GROUPS.join(" ")) }
      end
    end

    #: () -> IO
    def self.start_guardian
      reader, writer = IO.pipe
      Process.detach(Process.spawn("/bin/sh", "-c", GUARDIAN, in: reader, out: File::NULL, err: File::NULL,
                                                              pgroup: true))
      reader.close
      writer
    end
    private_class_method :track, :start_guardian
  end
end
