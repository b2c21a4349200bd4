# frozen_string_literal: true

module Rubylab
  module Payloads
    # Writes generated data as JSON text without the json gem, whose versions spell floats differently. A parsing
    # benchmark must hand every variant the same bytes.
    class Writer
      # @rbs @quoted: Hash[String, String]

      ESCAPES = { '"' => '\\"', "\\" => "\\\\", "\n" => "\\n" }.freeze #: Hash[String, String]

      #: () -> void
      def initialize
        @quoted = {}
      end

      #: (Object?) -> String
      def write(value)
        case value
        when Hash then "{#{value.map { |key, item| "#{write(key)}:#{write(item)}" }.join(",")}}"
        when Array then "[#{value.map { |item| write(item) }.join(",")}]"
        when String then @quoted[value] ||= "\"#{value.gsub(/["\\\n]/, ESCAPES)}\""
        when nil then "null"
        else value.to_s
        end
      end
    end
  end
end
