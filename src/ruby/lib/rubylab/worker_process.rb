# frozen_string_literal: true

require "io/nonblock"
require "io/wait"
require "tempfile"
require_relative "children"
require_relative "failure_report"

module Rubylab
  # The runner's end of one worker. Whatever goes wrong at the other end becomes a VariantFailure.
  class WorkerProcess
    MAIN = File.expand_path("worker/main.rb", __dir__) #: String

    attr_reader :launch #: Toolchain::Launch
    attr_reader :pid #: Integer

    #: (Toolchain::Launch, untyped, ?Array[Source]) { (WorkerProcess) -> untyped } -> untyped
    def self.open(launch, timeout, sources = [])
      worker = new(launch, timeout, sources)
      yield worker
    ensure
      worker&.stop
    end

    # `timeout` is the longest that any one request may take, in seconds.
    #: (Toolchain::Launch, untyped, Array[Source]) -> void
    def initialize(launch, timeout, sources)
      @launch = launch
      @timeout = timeout
      @sources = sources
      @log = Tempfile.create("rubylab-worker") #: File
      their_requests, requests = IO.pipe(binmode: true)
      replies, their_replies = IO.pipe(binmode: true)
      # JRuby takes an empty non-blocking pipe for a closed one.
      [their_requests, their_replies].each { |pipe| pipe.nonblock = false }
      @requests = requests #: IO
      @replies = replies #: IO
      @pid = Children.start(launch.worker_env, [launch.ruby.executable, *launch.ruby.quick_start, *launch.flags, MAIN],
                            out: File::NULL, err: @log, 3 => their_requests, 4 => their_replies) # steep:ignore
      [their_requests, their_replies].each(&:close)
    end

    #: (Symbol, *untyped) -> untyped
    def ask(request, *arguments)
      tell(request, *arguments)
      answer
    end

    # Sends a request without waiting, so that several workers can work at once.
    #: (Symbol, *untyped) -> void
    def tell(request, *arguments) = write(Marshal.dump([request, *arguments]))

    #: () -> untyped
    def answer
      await
      status, value = Marshal.load(@replies) # rubocop:disable Security/MarshalLoad -- from our own worker
      status == :ok ? value : raise(FailureReport.raised(launch.name, value, @sources))
    rescue EOFError
      raise death
    end

    #: (Integer, Integer) -> void
    def order_slice(lead_in, calls) = write([lead_in, calls].pack("NN"))

    #: () -> void
    def await_slice
      await
      byte = @replies.getbyte or raise death
      return if byte == ".".ord

      @replies.ungetbyte(byte)
      answer
    end

    #: () -> untyped
    def end_slices
      order_slice(0, 0)
      answer
    end

    #: () -> void
    def stop
      return if @log.closed?

      Children.stop(pid)
      [@requests, @replies, @log].each(&:close)
      File.unlink(@log.path)
    end

    private

    #: (String) -> void
    def write(bytes)
      @requests.write(bytes)
    rescue Errno::EPIPE
      raise death
    end

    #: () -> void
    def await
      return if @replies.wait_readable(@timeout)

      raise VariantFailure.new(launch.name,
                               "hangs: it gave no answer in #{@timeout} s; if it is only slow, raise `timeout:`")
    end

    #: () -> VariantFailure
    def death
      ending = Children.describe(Children.wait(pid, 10))
      VariantFailure.new(launch.name, "#{ending} before it was done#{FailureReport.log_gist(@log.path)}")
    end
  end
end
