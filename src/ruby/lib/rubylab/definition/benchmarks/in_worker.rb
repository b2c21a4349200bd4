# frozen_string_literal: true

require_relative "base"

module Rubylab
  module Definition
    module Benchmarks
      # A benchmark of Ruby code, which a worker loads and calls.
      class InWorker < Base
        # @rbs @fresh_inputs: Hash[String, Symbol]?

        # The inputs that the latest run's pilots saw the code change, which are put back before each call.
        #: () -> Hash[String, Symbol]
        def fresh_inputs = @fresh_inputs.to_h

        attr_writer :fresh_inputs #: Hash[String, Symbol]?

        # Whether the user means each call to see what the earlier ones left behind.
        #: (Settings) -> bool
        def stateful?(settings) = @options.fetch(:stateful) { settings.stateful? }

        # The user's source that a worker runs for this variant, so that an error can point at their own line.
        #: (Variant) -> Array[Source]
        def sources(_variant) = raise(NotImplementedError)

        # What its blocks need from this process, if it has any.
        #: (Variant) -> Worker::parcel?
        def parcel(_variant) = nil

        # Where a worker finds its blocks, if it runs the study's file in place of taking a parcel.
        #: (Variant) -> Worker::replay_job?
        def replay(_variant) = nil

        # The part of a worker's job that the study alone decides. Run::Assignment adds the rest.
        #: (Variant, seed: Integer, unroll: bool) -> Worker::work
        def work(variant, seed:, unroll:)
          locals = { "seed" => seed } #: params
          { seed: seed, locals: locals.merge(params), variant_setup: variant.setup&.to_h,
            code: code_job(variant, unroll) }
        end

        private

        #: (Variant, bool) -> Worker::code_job?
        def code_job(_variant, _unroll) = nil
      end
    end
  end
end
