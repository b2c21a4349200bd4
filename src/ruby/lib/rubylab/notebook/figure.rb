# frozen_string_literal: true

require_relative "../errors"
require_relative "../storage/whole_file"

module Rubylab
  module Notebook
    # A picture that Python drew. A notebook shows it, and anywhere else it can be saved.
    class Figure
      # @rbs @name: String

      # The text in which a PNG names the program that made it.
      MARK = "Software\0rubylab"

      attr_reader :to_png #: String

      #: (String, String) -> void
      def initialize(name, png)
        @name = name
        @to_png = png
      end

      # It replaces a picture that is not one of ours only with `overwrite`.
      #: (path, ?overwrite: bool) -> Figure
      def save(path, overwrite: false)
        unless path.to_s.match?(/\.png\z/i)
          raise Error,
                "a figure is a PNG, so its name must end in .png, unlike #{path}"
        end

        if File.exist?(path.to_s) && !overwrite && !File.binread(path.to_s).include?(MARK)
          raise Error, "#{path} exists, and rubylab did not draw it; give another name, or pass `overwrite: true`"
        end

        Storage::WholeFile.write(path.to_s) { |partial| File.binwrite(partial, to_png) }
        self
      rescue SystemCallError => e
        raise Error, "cannot save to #{path}: #{e.message}"
      end

      #: (**Object) -> [Hash[String, String], json_object]
      def to_iruby_mimebundle(**) = [{ "image/png" => [to_png].pack("m0") }, {}]

      #: () -> String
      def inspect = "The #{@name} figure. A notebook shows it, and `.save(\"#{@name}.png\")` writes it."
      alias to_s inspect
    end
  end
end
