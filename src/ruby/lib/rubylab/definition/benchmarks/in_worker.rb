# frozen_string_literal: true

require_relative "base"

module Rubylab
  module Definition
    module Benchmarks
      # A benchmark of Ruby code, which a worker loads and calls.
      class InWorker < Base
        # The user's source that a worker runs for this variant, so that an error can point at their own line.
        #: (Variant) -> Array[Source]
        def sources(_variant) = raise(NotImplementedError)

        # What a worker needs in order to prepare it. `gems` names those that the variant has built.
        #: (Variant, seed: Integer, gems: Array[String], unroll: bool) -> Worker::job
        def job(variant, seed:, gems:, unroll:)
          locals = { "seed" => seed } #: params
          { seed: seed, locals: locals.merge(params), variant_setup: variant.setup&.to_h, gems: gems,
            code: code_job(variant, unroll), script: script_job(variant) }
        end

        private

        #: (Variant, bool) -> Worker::code_job?
        def code_job(_variant, _unroll) = nil

        #: (Variant) -> Worker::script_job?
        def script_job(_variant) = nil
      end
    end
  end
end
