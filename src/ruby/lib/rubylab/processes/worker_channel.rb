# frozen_string_literal: true

require "io/wait"
require_relative "../notes/failures"
require_relative "../worker/slice_server"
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

      # Workers that share a core are given `patience` times the timeout.
      #: (Integer) -> void
      def await_ready(patience) = answer(patience)

      # From here on the worker takes only slices, until `end_slices`.
      #: () -> void
      def order_start_of_slices = tell(:slices)

      # Returns the id of the process that will run them.
      #: () -> Integer
      def await_start_of_slices = answer

      # Returns the fields of Worker::Stopwatch.
      #: (Integer, Integer) -> Array[Integer?]
      def slice(lead_in, calls)
        write([lead_in, calls].pack("NN"))
        await_reply(1)
        mark = process.replies.getbyte
        raise process.death unless mark

        unless mark == Worker::SliceServer::MARK
          # Anything else is the report of an error, which `answer` raises.
          process.replies.ungetbyte(mark)
          answer
        end
        fields = process.replies.read(Worker::SliceServer::READING_BYTES).to_s.unpack("Q<*") #: Array[Integer]
        fields.map { |field| field - 1 unless field.zero? }
      end

      #: () -> Worker::slice_report
      def end_slices
        write([0, 0].pack("NN"))
        answer
      end

      #: () -> Worker::check
      def check = ask(:check)

      #: (Integer, Integer) -> Worker::changes
      def changes(calls_made, more_calls) = ask(:changes, calls_made, more_calls)

      #: () -> bool
      def memoised? = ask(:memoised?)

      #: () -> Worker::state
      def state = ask(:state)

      #: () -> Worker::fixed_costs
      def fixed_costs = ask(:fixed_costs)

      #: () -> Array[String]
      def variables_read = ask(:variables_read)

      # Leaves a file for each of the script's blocks in the folder, and returns the locks of its inline bundles.
      #: (Worker::job, String) -> Array[String]
      def list_reports(job, folder) = ask(:list_reports, job, folder)

      #: (Worker::job, bytes: bool) -> Worker::script_trace
      def trace_report(job, bytes:) = ask(:trace_report, job, bytes)

      # Whether a second call of the job's report does the same work as the first.
      #: (Worker::job, bytes: bool) -> bool
      def report_repeats?(job, bytes:) = ask(:report_repeats?, job, bytes)

      #: (bytes: bool) -> Worker::single_call
      def single_call(bytes:) = ask(:single_call, bytes)

      # Makes so many calls, untimed, and returns the id of the process that made them.
      #: (Integer) -> Integer
      def run(calls) = ask(:run, calls)

      # For a hunt. The slices that follow are of this document.
      #: (String, Worker::source, as_text: bool) -> Worker::document_outcome
      def take_document(text, setup, as_text:) = ask(:take_document, text, setup, as_text)

      # After `take_document`. The nanoseconds of one call on a new copy of it.
      #: (String, Worker::source) -> Integer
      def time_document(text, setup) = ask(:time_document, text, setup)

      # Calls a method of Worker::Observer.
      #: (Symbol, *Object) -> untyped
      def observe(request, *arguments) = ask(:observe, request, *arguments)

      # Calls a method of Worker::Watcher.
      #: (Symbol, *Object) -> untyped
      def watch(request, *arguments) = ask(:watch, request, *arguments)

      # The worker keeps running for the length of the block, where it would otherwise wait in the kernel.
      #: () { () -> void } -> void
      def while_busy
        ask(:stay_busy)
        yield
        # Any request ends it, and each of the two has its reply.
        tell(:variables_read)
        2.times { answer }
      end

      private

      #: (Symbol, *Object) -> untyped
      def ask(request, *arguments)
        tell(request, *arguments)
        answer
      end

      #: (Symbol, *Object) -> void
      def tell(request, *arguments) = write(Marshal.dump([request, *arguments]))

      #: (?Integer) -> untyped
      def answer(patience = 1)
        await_reply(patience)
        status, value = Marshal.load(process.replies) # rubocop:disable Security/MarshalLoad -- from our own worker
        return value if status == :ok

        causes, variables = value
        raise FailureReport.raised(variant, causes, @sources, variables)
      rescue EOFError
        raise process.death
      end

      #: (String) -> void
      def write(bytes)
        process.requests.write(bytes)
      rescue Errno::EPIPE
        raise process.death
      end

      #: (Integer) -> void
      def await_reply(patience)
        return if process.replies.wait_readable(@timeout * patience)

        raise VariantFailure.new(variant, Notes::Failures.hang(seconds: @timeout * patience))
      end
    end
  end
end
