# frozen_string_literal: true

require "io/wait"
require_relative "../notes/failures"
require_relative "failure_report"
require_relative "variant_failure"

module Rubylab
  module Processes
    # The runner's half of the talk with one worker, whose half is Worker::Session. sig/messages.rbs has the messages.
    # Whatever goes wrong at the other end becomes a VariantFailure.
    #
    # A method that starts with `order_` does not wait, so that several workers can work at once.
    class WorkerChannel
      # @rbs @timeout: Float
      # @rbs @sources: Array[Definition::Source]

      SLICE_DONE = ".".ord #: Integer

      attr_reader :process #: WorkerProcess

      # Talks to the worker for the length of the block, and then stops it.
      #: [Outcome] (WorkerProcess, Float, Array[Definition::Source]) { (WorkerChannel) -> Outcome } -> Outcome
      def self.open(process, timeout, sources)
        yield new(process, timeout, sources)
      ensure
        process.stop
      end

      # `timeout` is the longest that any one request may take, in seconds.
      #: (WorkerProcess, Float, Array[Definition::Source]) -> void
      def initialize(process, timeout, sources)
        @process = process
        @timeout = timeout
        @sources = sources
      end

      #: () -> String
      def variant = process.variant

      #: (Worker::job) -> void
      def order_prepare(job) = tell(:prepare, job)

      # From here on the worker takes only slices, until `end_slices`.
      #: (bool) -> void
      def order_start_of_slices(prefault) = tell(:slices, prefault)

      # Waits for either of the two orders above.
      #: () -> void
      def await_ready = answer

      #: (Integer, Integer) -> void
      def order_slice(lead_in, calls) = write([lead_in, calls].pack("NN"))

      #: () -> void
      def await_slice
        await_reply
        byte = process.replies.getbyte
        raise process.death unless byte
        return if byte == SLICE_DONE

        process.replies.ungetbyte(byte)
        answer
      end

      #: () -> Worker::slice_report
      def end_slices
        order_slice(0, 0)
        answer
      end

      #: () -> Worker::check
      def check = ask(:check)

      #: () -> Worker::state
      def state = ask(:state)

      #: (Integer, may_prefault: bool) -> Worker::calibration
      def calibrate(max_ns, may_prefault:) = ask(:calibrate, max_ns, may_prefault)

      #: (String, Array[String]) -> Array[Worker::ips_block]
      def list_reports(path, gems) = ask(:list_reports, path, gems)

      # Returns the nanoseconds per call.
      #: (Integer, Integer) -> Float
      def spin(batch, nanoseconds) = ask(:spin, batch, nanoseconds)

      #: (Array[String], Integer, Integer) -> Worker::ruby_profile
      def ruby_frames(stackprof_path, batch, nanoseconds) = ask(:ruby_frames, stackprof_path, batch, nanoseconds)

      private

      #: (Symbol, *Object) -> untyped
      def ask(request, *arguments)
        tell(request, *arguments)
        answer
      end

      #: (Symbol, *Object) -> void
      def tell(request, *arguments) = write(Marshal.dump([request, *arguments]))

      #: () -> untyped
      def answer
        await_reply
        status, value = Marshal.load(process.replies) # rubocop:disable Security/MarshalLoad -- from our own worker
        raise FailureReport.raised(variant, value, @sources) unless status == :ok

        value
      rescue EOFError
        raise process.death
      end

      #: (String) -> void
      def write(bytes)
        process.requests.write(bytes)
      rescue Errno::EPIPE
        raise process.death
      end

      #: () -> void
      def await_reply
        return if process.replies.wait_readable(@timeout)

        raise VariantFailure.new(variant, Notes::Failures.hang(seconds: @timeout))
      end
    end
  end
end
