# frozen_string_literal: true

module Rubylab
  module Worker
    # A gem's own benchmark scripts load the lib/ beside them, by `require_relative` or through $LOAD_PATH. A release of
    # that gem has no tree to run such a script in, so its library takes the place of that lib/. The same goes for a
    # script that lies outside the checkout which it reaches into.
    module OwnLibrary
      FOLDERS = [] #: Array[String] # rubocop:disable Style/MutableConstant

      # `folders` are the library folders in the working copy that the variant was made from. The script may also lie
      # in another checkout of one of the `gems`. For blocks, the working folder stands for the script.
      #: (String, Array[String], Array[String]) -> void
      def self.redirect(script, gems, folders)
        root = checkout_of(File.realpath(script), gems)
        folders += %w[lib ext].map { |name| File.join(root, name) } if root
        # A gem whose top folder is on its load path keeps the script's own helpers there too.
        FOLDERS.concat(folders.map { |folder| File.join(folder, "") }.reject { |folder| script.start_with?(folder) })
        return if FOLDERS.empty?

        @pruned = nil
        Object.prepend(Loading)
      end

      # What to require in place of `feature`. The variant's build is on the load path already.
      #: (path) -> String
      def self.instead_of(feature)
        prune_load_path
        return feature.to_s unless feature.to_s.start_with?("/", "./", "../")

        path = resolve(feature.to_s)
        folder = own_folder(path)
        folder ? path[folder.size..-1].to_s : feature.to_s
      end

      # Resolving every folder takes milliseconds, and timed code may `require`, so it is done only after a change.
      #: () -> void
      def self.prune_load_path
        folders = $LOAD_PATH.map { |folder| File.expand_path(folder.to_s) }
        return if folders == @pruned

        @pruned = folders unless $LOAD_PATH.reject! { |folder| own_folder(File.join(resolve(folder.to_s), "")) }
      end

      #: (String, Array[String]) -> String?
      def self.checkout_of(folder, gems)
        return folder if gems.any? { |name| File.file?(File.join(folder, "#{name}.gemspec")) }

        checkout_of(File.dirname(folder), gems) unless File.dirname(folder) == folder
      end

      #: (String) -> String?
      def self.own_folder(path)
        FOLDERS.find { |folder| path.start_with?(folder) }
      end

      # A feature is named without its suffix, so only its folder need exist.
      #: (String) -> String
      def self.resolve(path)
        File.realdirpath(path)
      rescue SystemCallError
        File.expand_path(path)
      end
      private_class_method :prune_load_path, :checkout_of, :own_folder, :resolve

      # Stands before Kernel's own methods, and those of RubyGems and Bundler.
      module Loading
        private

        #: (path) -> bool
        def require(feature)
          super(OwnLibrary.instead_of(feature))
        end

        #: (path) -> bool
        def require_relative(feature)
          from = Array(caller_locations(1, 1)).fetch(0)
          require(File.expand_path(feature.to_s, File.dirname(from.absolute_path || from.path.to_s)))
        end
      end
    end
  end
end
