# frozen_string_literal: true

require_relative "../errors"

module Rubylab
  module Definition
    # Checks what users pass to the study interface, so that a slip is named where it was made.
    module Options
      # `types` maps each known option to the patterns that its value may match.
      #: (String, options, patterns) -> options
      def self.check(owner, options, types)
        options.compact.each do |key, value|
          allowed = types.fetch(key) do
            raise Error, "#{owner}: unknown option `#{key}:`; the options are #{types.keys.join(", ")}"
          end
          next if allowed.any? { |type| type === value } # rubocop:disable Style/CaseEquality

          raise Error, "#{owner}: `#{key}:` takes #{allowed.map(&:inspect).join(" or ")}, not #{value.inspect}"
        end
      end

      #: (String, Object) -> String
      def self.label(kind, name)
        text = name.to_s.dup
        text = text.force_encoding(Encoding::UTF_8) if [Encoding::BINARY, Encoding::US_ASCII].include?(text.encoding)
        readable = text.valid_encoding? && !text.strip.empty?
        raise Error, "a #{kind} needs a name in valid text, not #{name.inspect}" unless readable

        text.encode(Encoding::UTF_8)
      end
    end
  end
end
