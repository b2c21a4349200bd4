# frozen_string_literal: true

require_relative "../../errors"
require_relative "base"

module Rubylab
  module Definition
    module Benchmarks
      # A benchmark that starts the user's own program, which is given as `run:`.
      class Program < Base
        # A String goes through the shell, and an Array does not.
        #: (Variant) -> command
        def work_for(variant) = option_for(:run, variant)

        # How the program learns its seed and parameters.
        #: (Integer) -> env
        def variables(seed)
          variables = { "RUBYLAB_SEED" => seed.to_s } #: env
          params.each { |key, value| variables[variable_for(key)] = value.to_s }
          variables
        end

        #: (String) -> String
        def variable_for(parameter) = "RUBYLAB_#{parameter.upcase}"

        #: (Array[Variant]) -> void
        def validate(variants)
          variant = variants.find(&:setup)
          raise Error, "#{variant} has a `setup:`, which #{self} cannot run; use `flags: [\"-r./file.rb\"]`" if variant

          super
        end
      end
    end
  end
end
